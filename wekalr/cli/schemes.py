from typing import Annotated

from typer import Argument, Option


def command(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="Show this scheme's options.")
    ] = None,
    kind: Annotated[
        str | None,
        Option(
            help=(
                "List only this kind: classifier, filter, evaluator, search, kernel, "
                "clusterer or associator."
            )
        ),
    ] = None,
) -> None:
    """List Weka's schemes, or show one's options."""
    from wekalr.weka.bridge.schemes import list_schemes, scheme_options

    print(scheme_options(name) if name else "\n".join(list_schemes(kind)))
