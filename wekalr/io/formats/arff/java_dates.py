"""Dates in the patterns of Java's SimpleDateFormat, which ARFF uses. No zone means UTC."""

import re
from datetime import datetime, timedelta

from wekalr.errors import shown
from wekalr.io.formats.arff.tokens import BadLine

DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

_EPOCH = datetime(1970, 1, 1)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PART = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.", re.DOTALL)
_ZONE = r"Z|(?:GMT|UTC)?[+-][0-9]{1,2}(?::?[0-9]{2})?|GMT|UTC"
_WORDS = {"a": "AM|PM", "E": "[a-z]{3,9}", "z": _ZONE, "Z": _ZONE, "X": _ZONE}
_NUMBERS = "yMLdDHkKhmsS"
_MAX_PARTS = 40


class DateFormat:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._fields: list[str] = []
        parts = [found[0] for found in _PART.finditer(pattern)]
        if len(parts) > _MAX_PARTS:
            raise BadLine(f"the date pattern {shown(pattern)} is too long")
        expression = ""
        for part, following in zip(parts, [*parts[1:], " "], strict=False):
            letter = part[0]
            if not (letter.isascii() and letter.isalpha()):
                literal = part[1:-1].replace("''", "'") or "'" if letter == "'" else part
                expression += re.escape(literal)
                continue
            self._fields.append(part)
            if _is_number(part):
                # A number's width counts only where another follows directly.
                expression += (
                    f"([0-9]{{{len(part)}}})" if _is_number(following) else "([0-9]{1,9}+)"
                )
            elif letter in _WORDS or letter in "ML":
                expression += f"({_WORDS.get(letter, '[a-z]{3,9}')})"
            else:
                raise BadLine(
                    f"the letter {letter} in the date pattern {shown(pattern)} is not supported"
                )
        self._expression = re.compile(expression, re.IGNORECASE | re.ASCII)

    def milliseconds(self, text: str) -> float:
        """Raises ValueError if the text is no date in this pattern."""
        found = self._expression.fullmatch(text.strip())
        if not found:
            raise ValueError(text)
        got = {
            field[0].replace("L", "M"): x
            for field, x in zip(self._fields, found.groups(), strict=True)
        }
        year = int(got.get("y", 1970))
        if len(got.get("y", "")) == 2 and {"y", "yy"} & set(self._fields):
            # Java's window moves with the clock; a fixed one reads a file the same every year.
            year += 2000 if year < 50 else 1900
        month = got.get("M", "1")
        try:
            moment = datetime(
                year,
                int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1,
                int(got.get("d", 1)),
                _hour(got),
                int(got.get("m", 0)),
                int(got.get("s", 0)),
                int(got.get("S", 0)) * 1000,
            ) + timedelta(days=int(got.get("D", 1)) - 1)
        except OverflowError as error:
            raise ValueError(text) from error
        if moment.year != year:
            raise ValueError(text)
        offset = _offset(got.get("z") or got.get("Z") or got.get("X") or "")
        return (moment - _EPOCH - offset) / timedelta(milliseconds=1)


def _is_number(part: str) -> bool:
    return part[0] in _NUMBERS and not (part[0] in "ML" and len(part) > 2)


def _hour(got: dict[str, str]) -> int:
    for letter, lowest, span in (("H", 0, 24), ("k", 1, 24), ("K", 0, 12), ("h", 1, 12)):
        if letter in got:
            if not lowest <= int(got[letter]) < lowest + span:
                raise ValueError(got[letter])
            afternoon = span == 12 and got.get("a", "").upper() == "PM"
            return int(got[letter]) % span + 12 * afternoon
    return 0


def _offset(zone: str) -> timedelta:
    found = re.search(r"([+-])([0-9]{1,2}?):?([0-9]{2})?$", zone)
    if not found:
        return timedelta()
    size = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    return -size if found[1] == "-" else size
