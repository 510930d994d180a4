from pathlib import Path
from typing import Annotated

from typer import Option

from wekalr.cli.options import (
    Data,
    Engine,
    Force,
    Jobs,
    Output,
    RankerFlags,
    ReadingFlags,
    Seed,
    path_of,
)
from wekalr.cli.output import note
from wekalr.errors import SettingError


def command(
    source: Data,
    *,
    output: Output,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Compare the groups of this feature.")
    ] = None,
    segments: Annotated[
        str, Option(metavar="auto|N", help="Into how many segments to sort the people; 1 for none.")
    ] = "auto",
    membership: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each row's segment, beside its id.")
    ] = None,
    method: RankerFlags,
    seed: Seed = 1,
    jobs: Jobs = -1,
    engine: Engine = "auto",
    force: Force = False,
    reading: ReadingFlags,
) -> None:
    """Write one page on what people prefer, who differs, and how sure that is.

    With no flag for the ranker, it chooses one that suits the data.
    """
    from wekalr._utils.checks import import_extra
    from wekalr._utils.files import write_text
    from wekalr.io.formats.registry import format_for_predictions
    from wekalr.io.replacing import PAGE, check_data_output, check_replaceable
    from wekalr.io.writing import write_by_row
    from wekalr.registry.describing import settings_in_words
    from wekalr.reports.survey.findings.survey import find
    from wekalr.reports.survey.page import survey_page

    if output.suffix.lower() not in (".html", ".htm"):
        raise SettingError(f"{output}: a report's file must end in .html")
    check_replaceable(output, PAGE, path_of(source), force=force)
    if membership:
        check_data_output(
            membership, format_for_predictions(membership), path_of(source), force=force
        )
    for package in ("jinja2", "matplotlib"):
        import_extra(package, "report")
    ranker = method.build(seed, engine=engine) if method.are_given else None
    data = reading.load_rankings(source)
    findings = find(
        data, ranker, by, seed, jobs, int(segments) if segments.isdecimal() else segments
    )
    on_the_model = ""
    if findings.prediction is not None:
        settings = method.stated(findings.prediction.ranker, len(data.labels))
        on_the_model = (
            f"The predicting model has {settings_in_words(settings)}, and the seed is {seed}."
        )
    write_text(output, survey_page(data.name, findings, on_the_model))
    note(f"Wrote {output}")
    if membership:
        write_by_row(membership, findings.segments.model.to_frame(), data.ids is not None)
        note(f"Wrote each row's segment to {membership}")
