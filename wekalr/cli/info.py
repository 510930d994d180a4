from collections import Counter

from wekalr.cli.options import AsJson, Data, ReadingFlags
from wekalr.cli.output import print_json, print_table

_MAX_TABLE_LABELS = 30


def command(source: Data, *, as_json: AsJson = False, reading: ReadingFlags) -> None:
    """Describe a dataset."""
    from wekalr.data.summary import summarise

    facts = summarise(reading.load(source))
    if as_json:
        print_json(facts)
        return
    features, labels = facts["features"], facts["labels"]
    kinds = ", ".join(
        f"{count} {kind}" for kind, count in Counter(f["type"] for f in features).items()
    )
    rows = [
        ("name", facts["name"]),
        ("rows", f"{facts['rows']}{', weighted' * facts['weighted']}"),
        ("features", f"{len(features)} ({kinds})" if features else 0),
        ("missing values", sum(feature["missing"] for feature in features)),
    ]
    if not labels:
        print_table([*rows, ("class", facts["target"])])
        return
    counts = facts["rankings"].items()
    print_table(
        [
            *rows,
            ("labels", f"{len(labels)} ({', '.join(labels)})"),
            ("distinct rankings", facts["distinct_rankings"]),
            (
                "rankings",
                ", ".join(f"{count} {kind.replace('_', ' ')}" for kind, count in counts if count),
            ),
            ("pairs ordered", f"{facts['pairs_ordered'] or 0:.1%}"),
        ]
    )
    if len(labels) > _MAX_TABLE_LABELS:
        print("\nThe pairwise preference table is too wide to show; --json has it.")
        return
    print("\nHow often the row's label precedes the column's, where both are ordered:")
    shares = [["-" if x is None else f"{x:.2f}" for x in row] for row in facts["pairwise"]]
    print_table(
        [["", *labels], *([label, *row] for label, row in zip(labels, shares, strict=True))]
    )
