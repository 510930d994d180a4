from wekalr.cli.output import print_table


def command() -> None:
    """List the benchmarks and the demo sets."""
    from wekalr.datasets import registry
    from wekalr.datasets.loading import load

    credits = list(dict.fromkeys(known.credit for known in registry.public_sets().values()))
    rows: list[tuple[object, ...]] = [("name", "rows", "features", "labels", "source", "file")]
    for name, known in registry.public_sets().items():
        place = registry.local_copy(known) or "downloads on first use"
        rows.append(
            (
                name,
                known.rows,
                known.features,
                known.labels,
                f"[{credits.index(known.credit) + 1}]",
                place,
            )
        )
    for name, path in registry.demo_sets().items():
        data = load(name)
        rows.append((name, *data.X.shape, len(data.labels), "made up", path))
    print_table(rows)
    print("", *(f"[{number}] {credit}" for number, credit in enumerate(credits, 1)), sep="\n")
