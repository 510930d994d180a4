from pathlib import Path
from typing import Annotated, Any

from typer import Option

from wekalr.cli import options
from wekalr.cli.output import print_json, print_table


def command(
    source: options.Data,
    *,
    filter: Annotated[str, Option(metavar=options.FILTER_NAMES, help="The filter.")] = "cfs",
    share: options.Share = None,
    rule: options.Rule = None,
    min_pairs: options.MinPairs = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the reduced dataset here.")
    ] = None,
    write_as: options.WriteAs = "ranking",
    allow_loss: options.AllowLoss = False,
    as_json: options.AsJson = False,
    force: options.Force = False,
    reading: options.ReadingFlags,
) -> None:
    """Select features on all rows.

    To score a selection, use `evaluate --select`, which keeps the test rows out of it.
    """
    from wekalr.io.formats.registry import format_to_write
    from wekalr.io.writing import write
    from wekalr.registry.factory import build_selector

    selector = build_selector(filter, options.given(share=share, rule=rule, min_pairs=min_pairs))
    if output:
        file_format = format_to_write(output, write_as)
        options.check_data_output(output, file_format, options.path_of(source), force=force)
    data = reading.load_rankings(source)
    reduced = selector.fit(data).transform(data)
    if output:
        write(reduced, output, write_as=write_as, allow_loss=allow_loss, force=force)
    kept = list(reduced.X.columns)
    by_pairs = hasattr(selector, "pair_counts_")
    means = selector.pair_scores_.mean(axis=0) if by_pairs else selector.scores_
    scores = dict(zip(data.X.columns, means.tolist(), strict=True))
    document: dict[str, Any] = {"selected": kept, "scores": scores}
    if by_pairs:
        counts = selector.pair_counts_.tolist()
        document["pair_counts"] = dict(zip(data.X.columns, counts, strict=True))
    if as_json:
        print_json(document | {"settings": selector.get_params() | {"filter": filter}})
        return
    print(f"{filter} keeps {len(kept)} of {data.X.shape[1]} features\n")
    rows = [["feature", "mean score", "chosen by pairs"] if by_pairs else ["feature", "score"]]
    for name in sorted(kept, key=lambda name: -scores[name]):
        rows.append([name, f"{scores[name]:z.4f}"])
        if by_pairs:
            rows[-1].append(f"{document['pair_counts'][name]} of {len(selector.pairs_)}")
    print_table(rows)
