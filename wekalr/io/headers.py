"""The column headers that state a column's role."""

import re
from collections.abc import Sequence

from wekalr.io.ranking_text import escape, split_labels

RANKING = "ranking"
RANK = "rank:"
ORDERING = "ordering:"
ID = "id:"
WEIGHT = "weight:"
COUNT = "count:"
GROUP = "group:"
COST = "cost:"
AVAILABLE = "available:"
FOLD = "fold:"
AS_IS = "as-is:"

_NAMING = (AS_IS, ID, WEIGHT, COUNT, GROUP, FOLD)  # a column's own name follows each of these

_RANKING = re.compile(r"ranking(?::(.*))?", re.IGNORECASE | re.DOTALL)
_ORDERING = re.compile(r"ordering: ?([0-9]{1,4})(?::(.*))?", re.IGNORECASE | re.DOTALL)


def has_prefix(header: str, prefix: str) -> bool:
    return header[: len(prefix)].lower() == prefix


def has_as_is(row: Sequence[str]) -> bool:
    """Return whether a row is surely a lone header, since some name in it is vouched for."""
    return any(has_prefix(cell.lstrip("'"), AS_IS) for cell in row)


def is_ranking(header: str) -> bool:
    return bool(_RANKING.fullmatch(header))


def ordering_place(header: str) -> int | None:
    match = _ORDERING.fullmatch(header)
    return int(match[1]) if match else None


def is_reserved(header: str) -> bool:
    return header.lower().startswith((RANK, ORDERING, COST, AVAILABLE, *_NAMING)) or is_ranking(
        header
    )


def declaring(header: str, labels: Sequence[str]) -> str:
    """Return a header that also lists the labels, for where the cells do not give them in order."""
    return f"{header}:{';'.join(map(escape, labels))}"


def declared_labels(header: str) -> list[str] | None:
    match = _RANKING.fullmatch(header) or _ORDERING.fullmatch(header)
    listed = match.groups()[-1] if match else None
    return split_labels(listed) if listed and ";" in listed else None


def plain_name(header: str) -> str:
    """Return a header without the prefix that gives it a role, or that says it has none."""
    role, colon, name = header.partition(":")
    return name if role.lower() + colon in _NAMING else header
