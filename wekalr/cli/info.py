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
    data = reading.load_rankings(source) if plot else reading.load(source)
    if plot:
        rendering.save(plots.preferences(data), plot)
    facts = summarise(data) | (_overall_order(data) if data.labels else {})
    facts["notes"] = list(map(as_flags, data.notes))
    # A file that declares its rankings has one reading, and needs no notes.
    suggestions = reading.suggestions(source) if data.notes else []
    suggestions = suggestions if len(suggestions) > 1 else []
    facts["suggestions"] = [asdict(suggestion) for suggestion in suggestions]
    if as_json:
        print_json(facts)
        return
    features = facts["features"]
    labels = facts["labels"]
    kinds = ", ".join(
        f"{count} {kind}" for kind, count in Counter(f["type"] for f in features).items()
    )
    rows = [
        ("name", facts["name"]),
        ("rows", f"{facts['rows']}{', weighted' * facts['weighted']}"),
        *((name, facts[name]) for name in ("people", "groups") if facts[name] is not None),
        ("features", f"{len(features)} ({kinds})" if features else 0),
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
    print_table(
        [*rows, *(("inferred" * (at == 0), text) for at, text in enumerate(facts["notes"]))]
    )
    if features:
        print()
        print_table(
            [("feature", "type", "missing"), *(tuple(feature.values()) for feature in features)]
        )
    if labels:
        _print_preferences(facts)
        _print_order(facts)
    if suggestions:
        print()
        for line in in_lines(suggestions):
            print(printable(line))


def _overall_order(data: "Dataset") -> dict[str, Any]:
    from wekalr.inference.worth import estimate_worths

    try:
        found = estimate_worths(data)
    except DataError as error:
        return {"worths": [], "worths_notes": [f"There is no overall order: {error}."]}
    table = found.table.sort_values("worth", ascending=False, kind="stable").reset_index()
    return {"worths": table.to_dict("records"), "worths_notes": found.notes}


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
