"""The words of an ARFF line, split as Weka splits them, and how to quote one."""

import re

MISSING = "?"
# Lines of these characters split on white space and commas alone.
_PLAIN = bytes(set(range(0x20, 0x7F)) - set(b"%'\"{}")) + b"\t\n"

_TOKEN = re.compile(
    r"""[^\x00-\x20,%'"{}]+|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|%.*|[{}'"]""",
)
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_BARE = re.compile(r"""[^\x00-\x20,%'"{}\\\s]+""")
_QUOTING = str.maketrans(
    {chr(code): f"\\{code:03o}" for code in range(32)}
    | {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)


class BadLine(Exception):
    """A line is not ARFF. The caller knows the file and the line."""


def split(line: str) -> list[str]:
    """Return the tokens of a line, with their quotes still on, so that '?' and '{' stay text."""
    tokens: list[str] = _TOKEN.findall(line)
    if tokens and tokens[-1][0] == "%":
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise BadLine("a quote is opened and not closed")
    return tokens


def plain_columns(lines: list[str], width: int) -> list[list[str]] | None:
    """Return the tokens by column if every line is `width` bare words, which is the quick case."""
    text = "".join(lines)
    if not text.isascii() or text.encode().translate(None, _PLAIN):
        return None
    tokens = text.replace(",", " ").replace("\n", " % ").split()
    if len(tokens) != len(lines) * (width + 1) or tokens[width :: width + 1] != ["%"] * len(lines):
        return None
    return [tokens[column :: width + 1] for column in range(width)]


def unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return _ESCAPE.sub(_unescape, token[1:-1]) if "\\" in token else token[1:-1]


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED.get(code, code)


def quote(text: str) -> str:
    if text != MISSING and _BARE.fullmatch(text):
        return text
    return f"'{text.translate(_QUOTING)}'"
