"""PrefLib's orders: .soc, .soi, .toc and .toi."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import DataError, FormatError, listed, shown
from wekalr.io.content import Content
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import check_labels
from wekalr.io.raw_table import RawTable
from wekalr.io.text_files import create_text, open_text
from wekalr.rankings.encodings import distinct_rows, has_ties

_FACT = re.compile(r"#\s*([A-Z][A-Z ]*?)(?: ([0-9]{1,9}))?\s*:(.*)")
_GROUP = r"\s*(?:[0-9]{1,9}|\{[0-9,\s]*+\})\s*"
_ORDER = re.compile(rf"([0-9]{{1,15}})\s*:((?:{_GROUP},)*+{_GROUP}|\s*)")


def read_preflib(path: Path, options: ReadOptions) -> RawTable:
    table = RawTable(str(path), path.name.split(".")[0], [], [], missing_is_unknown=True)
    facts: dict[str, str] = {}
    names: dict[int, str] = {}
    orders = []
    counts = []
    with open_text(path, encoding=options.encoding, notes=table.notes) as stream:
        for number, line in enumerate(_in_todays_layout(map(str.strip, stream)), 1):
            if order := _ORDER.fullmatch(line):
                counts.append(float(order[1]))
                orders.append(order[2])
                table.lines.append(number)
            elif (fact := _FACT.fullmatch(line)) and fact[1] == "ALTERNATIVE NAME" and fact[2]:
                names[int(fact[2])] = fact[3].strip() or fact[2]
            elif fact:
                facts[fact[1]] = fact[3].strip()
            elif line and not line.startswith("#"):
                cause = f"expected a comment or an order like 5: 2,{{1,3}}, found {shown(line)}"
                raise FormatError(cause, path, number)
    if not names:
        raise FormatError("has no lines like # ALTERNATIVE NAME 1: tea", path)
    stated = facts.get("NUMBER VOTERS", "")
    if stated.isdecimal() and int(stated) != sum(counts):
        raise FormatError(
            f"says that it has {stated} voters, but its counts add up to {sum(counts):.0f}. If it "
            "is not cut short, correct that number",
            path,
        )
    table.name = facts.get("TITLE") or table.name
    table.labels = _distinct(names, table)
    check_labels(table.labels, len(orders), table.path, None)
    table.rankings = _ranks(orders, sorted(names), table)
    table.counts = np.array(counts)
    return table


def _in_todays_layout(lines: Iterator[str]) -> Iterator[str]:
    """Yield the lines of a file, with one from before 2022 turned into the present layout.

    Such a file has the number of alternatives, their names, the totals, and the orders.
    """
    first = next(lines, "")
    if not re.fullmatch("[0-9]{1,9}", first):
        yield from chain([first], lines)
        return
    yield ""
    for line in islice(lines, int(first)):
        yield re.sub(r'^([0-9]+)\s*,\s*("?)(.*)\2$', r"# ALTERNATIVE NAME \1: \3", line)
    yield re.sub(r"^[0-9]+\s*,\s*([0-9]+)\s*,\s*[0-9]+$", r"# NUMBER VOTERS: \1", next(lines, ""))
    yield from (line.replace(",", ":", 1) for line in lines)


def _distinct(names: dict[int, str], table: RawTable) -> list[str]:
    repeated = [name for name, count in Counter(names.values()).items() if count > 1]
    if repeated:
        table.notes.append(
            f"Alternatives that share the name {listed(repeated)} also get their numbers."
        )
    return [f"{names[n]} ({n})" if names[n] in repeated else names[n] for n in sorted(names)]


def _ranks(orders: list[str], numbers: list[int], table: RawTable) -> Array:
    column_of = {number: column for column, number in enumerate(numbers)}
    ranks = np.full((len(orders), len(numbers)), np.nan)
    for row, order in enumerate(orders):
        for place, group in enumerate(re.findall(r"\{.*?\}|[0-9]+", order), 1):
            for number in map(int, re.findall("[0-9]{1,10}", group)):
                if number not in column_of:
                    raise table.error(f"there is no alternative {number}", row)
                if not np.isnan(ranks[row, column_of[number]]):
                    raise table.error(f"the order has the alternative {number} twice", row)
                ranks[row, column_of[number]] = place
    return ranks


def write_preflib(path: Path, content: Content) -> None:
    """Write the rankings. Rows with the same ranking become one line, as the format requires."""
    assert content.rankings is not None and content.weights is not None
    counts = Counter[str]()
    used = (content.weights > 0) & ~np.isnan(content.rankings).all(axis=1)
    kind = _narrowest_kind(path, content.rankings[used], content.weights, content.labels)
    rankings = content.rankings[used]
    firsts, codes = distinct_rows(rankings)
    totals = np.bincount(codes, content.weights[used])
    for code in np.argsort(firsts):
        counts[_order_text(rankings[firsts[code]])] += int(totals[code])
    facts = {
        "FILE NAME": path.name,
        "TITLE": content.name,
        "DESCRIPTION": "",
        "DATA TYPE": kind,
        **dict.fromkeys(
            (
                "MODIFICATION TYPE",
                "RELATES TO",
                "RELATED FILES",
                "PUBLICATION DATE",
                "MODIFICATION DATE",
            ),
            "",
        ),
        "NUMBER ALTERNATIVES": len(content.labels),
        "NUMBER VOTERS": counts.total(),
        "NUMBER UNIQUE ORDERS": len(counts),
    }
    with create_text(path) as stream:
        stream.writelines(
            f"# {name}: {' '.join(str(value).split())}\n" for name, value in facts.items()
        )
        stream.writelines(
            f"# ALTERNATIVE NAME {n}: {label}\n" for n, label in enumerate(content.labels, 1)
        )
        stream.writelines(f"{count}: {order}\n" for order, count in counts.items())


def _narrowest_kind(path: Path, ranks: Array, weights: Array, labels: Sequence[str]) -> str:
    """Return the narrowest of PrefLib's types for the data; refuse what the ending cannot hold."""
    kind = path.name.lower().removesuffix(".gz")[-3:]
    strict_or_tied = "t" if has_ties(ranks).any() else "s"
    complete_or_not = "i" if np.isnan(ranks).any() else "c"
    needed = f"{strict_or_tied}o{complete_or_not}"
    if needed[0] > kind[0] or needed[2] > kind[2]:
        cause = f"these rankings have ties or leave labels out, and need a .{needed} file"
    elif (weights % 1).any() or (weights > 1e12).any():
        cause = "PrefLib counts voters, so the row weights must be whole numbers"
    elif odd := [label for label in labels if label.strip().splitlines() != [label]]:
        cause = f"the label {shown(odd[0])} has a line break, or a space at one end"
    else:
        return needed
    raise DataError(f"cannot write {path}: {cause}")


def _order_text(ranks: Array) -> str:
    groups = [np.flatnonzero(ranks == rank) + 1 for rank in np.unique(ranks[~np.isnan(ranks)])]
    texts = [",".join(map(str, group)) for group in groups]
    return ",".join(f"{{{text}}}" if "," in text else text for text in texts)
