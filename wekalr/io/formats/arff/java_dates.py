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
        parts = [match[0] for match in _PART.finditer(pattern)]
        if len(parts) > _MAX_PARTS:
            raise BadLine(f"the date pattern {shown(pattern)} is too long")
        expression = ""
        for part, following in zip(parts, [*parts[1:], " "], strict=False):
            letter = part[0]
            if not (letter.isascii() and letter.isalpha()):
                literal = (part[1:-1].replace("''", "'") or "'") if letter == "'" else part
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
        """Return a date as milliseconds since 1970, or raise ValueError."""
        match = self._expression.fullmatch(text.strip())
        if not match:
            raise ValueError(text)
        by_letter = {
            field[0].replace("L", "M"): x
            for field, x in zip(self._fields, match.groups(), strict=True)
        }
        year = int(by_letter.get("y", 1970))
        if len(by_letter.get("y", "")) == 2 and {"y", "yy"} & set(self._fields):
            # Java's window moves with the clock; a fixed one reads a file the same every year.
            year += 2000 if year < 50 else 1900
        month = by_letter.get("M", "1")
        try:
            moment = datetime(
                year,
                int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1,
                int(by_letter.get("d", 1)),
                _hour(by_letter),
                int(by_letter.get("m", 0)),
                int(by_letter.get("s", 0)),
                int(by_letter.get("S", 0)) * 1000,
            ) + timedelta(days=int(by_letter.get("D", 1)) - 1)
        except OverflowError as error:
            raise ValueError(text) from error
        if moment.year != year:
            raise ValueError(text)
        offset = _offset(by_letter.get("z") or by_letter.get("Z") or by_letter.get("X") or "")
        return (moment - _EPOCH - offset) / timedelta(milliseconds=1)


def _is_number(part: str) -> bool:
    return part[0] in _NUMBERS and not (part[0] in "ML" and len(part) > 2)


def _hour(by_letter: dict[str, str]) -> int:
    for letter, lowest, span in (("H", 0, 24), ("k", 1, 24), ("K", 0, 12), ("h", 1, 12)):
        if letter in by_letter:
            if not lowest <= int(by_letter[letter]) < lowest + span:
                raise ValueError(by_letter[letter])
            afternoon = span == 12 and by_letter.get("a", "").upper() == "PM"
            return int(by_letter[letter]) % span + 12 * afternoon
    return 0


def _offset(zone: str) -> timedelta:
    match = re.search(r"([+-])([0-9]{1,2}?):?([0-9]{2})?$", zone)
    if not match:
        return timedelta()
    size = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return -size if match[1] == "-" else size
