from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from wekalr.cli.options import AsJson, Data, Force, Plot, ReadingFlags, path_of
from wekalr.cli.output import print_json, print_table, printable
from wekalr.errors import DataError, as_flags

if TYPE_CHECKING:
    from wekalr.data.dataset import Dataset

_MAX_TABLE_LABELS = 30


def command(
    source: Data,
    *,
    plot: Plot = None,
    as_json: AsJson = False,
    force: Force = False,
    reading: ReadingFlags,
) -> None:
    """Describe a dataset."""
    from wekalr import plots
    from wekalr.data.summary import summarise
    from wekalr.io.suggesting import in_lines
    from wekalr.plots import rendering

    if plot:
        rendering.check_figure_path(plot, path_of(source), force=force)
        data = reading.load_rankings(source)
        rendering.save(plots.preferences(data), plot)
    else:
        data = reading.load(source)
    facts = summarise(data)
    if data.labels:
        facts |= _overall_order(data)
    facts["notes"] = list(map(as_flags, data.notes))
    # A file that declares its rankings has one reading, and needs no notes.
    suggestions = reading.suggestions(source) if data.notes else []
    if len(suggestions) == 1:
        suggestions = []
    facts["suggestions"] = [asdict(suggestion) for suggestion in suggestions]
    if as_json:
        print_json(facts)
        return

    _print_facts(facts)
    if data.labels:
        _print_preferences(facts)
        _print_order(facts)
    if suggestions:
        print()
        for line in in_lines(suggestions):
            print(printable(line))


def _print_facts(facts: dict[str, Any]) -> None:
    features = facts["features"]
    labels = facts["labels"]
    kinds = Counter(feature["type"] for feature in features)
    kinds_in_words = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    rows = [
        ("name", facts["name"]),
        ("rows", f"{facts['rows']}, weighted" if facts["weighted"] else facts["rows"]),
        *((name, facts[name]) for name in ("people", "groups") if facts[name] is not None),
        ("features", f"{len(features)} ({kinds_in_words})" if features else 0),
        ("missing values", sum(feature["missing"] for feature in features)),
    ]
    if labels:
        counts = [f"{n} {kind.replace('_', ' ')}" for kind, n in facts["rankings"].items() if n]
        rows += [
            ("labels", f"{len(labels)} ({', '.join(labels)})"),
            ("distinct rankings", facts["distinct_rankings"]),
            ("rankings", ", ".join(counts)),
            ("pairs ordered", f"{facts['pairs_ordered'] or 0:.1%}"),
        ]
    else:
        rows.append(("class", facts["target"] or "none"))
    for number, text in enumerate(facts["notes"]):
        rows.append(("" if number else "inferred", text))
    print_table(rows)
    if features:
        print()
        by_feature = [tuple(feature.values()) for feature in features]
        print_table([("feature", "type", "missing"), *by_feature])


def _overall_order(data: "Dataset") -> dict[str, Any]:
    from wekalr.inference.worth import estimate_worths

    try:
        worths = estimate_worths(data)
    except DataError as error:
        return {"worths": [], "worths_notes": [f"There is no overall order: {error}."]}
    table = worths.table.sort_values("worth", ascending=False, kind="stable").reset_index()
    return {"worths": table.to_dict("records"), "worths_notes": worths.notes}


def _print_order(facts: dict[str, Any]) -> None:
    print()
    if facts["worths"]:
        print("The overall order, by each label's Plackett-Luce worth:")
        rows = [
            (x["label"], f"{x['worth']:.3f}", f"{x['low']:.3f} to {x['high']:.3f}")
            for x in facts["worths"]
        ]
        print_table([("label", "worth", "95% interval"), *rows])
    for note in facts["worths_notes"]:
        print(printable(note))


def _print_preferences(facts: dict[str, Any]) -> None:
    labels = facts["labels"]
    if len(labels) > _MAX_TABLE_LABELS:
        print("\nThe pairwise preference table is too wide to show; --json has it.")
        return
    print("\nHow often the row's label precedes the column's, where both are ordered:")
    shares = [["-" if x is None else f"{x:.2f}" for x in row] for row in facts["pairwise"]]
    print_table(
        [["", *labels], *([label, *row] for label, row in zip(labels, shares, strict=True))]
    )
