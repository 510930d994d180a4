"""A command's help, with its flags under headings."""

from dataclasses import fields
from typing import Any

from typer.core import TyperCommand

from wekalr.cli.options import RankerFlags
from wekalr.io.options import ReadOptions

_SELECTION_FLAGS = ("select", "share", "rule", "min_pairs")
_SUBSET_FLAGS = ("k", "classes", "n_subsets", "sampling", "aggregation", "decode", "incomplete")
_FILE_FLAGS = ("sheet", "encoding", "delimiter", "header")
_COLUMN_FLAGS = (
    *("id", "target", "weights", "counts", "group"),
    *("ignore", "keep", "nominal", "missing", "date_format"),
)


def _heading_of(name: str, has_ranker: bool) -> str:
    if has_ranker and name in _SELECTION_FLAGS:
        return "Feature selection"
    if has_ranker and name in _SUBSET_FLAGS:
        return "LR2MC's subsets"
    if has_ranker and name in {flag.name for flag in fields(RankerFlags)}:
        return "The ranker"
    if name in _FILE_FLAGS:
        return "Reading the file"
    if name in _COLUMN_FLAGS:
        return "Reading the other columns"
    if name in {option.name for option in fields(ReadOptions)}:
        return "Reading the rankings"
    return "Options"


class GroupedCommand(TyperCommand):
    """Lists a command's own flags first, and then the shared ones by what they are about."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = self.get_params(ctx)
        has_ranker = any(parameter.name == "method" for parameter in parameters)
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in parameters:
            is_argument = parameter.param_type_name == "argument"
            heading = "Arguments" if is_argument else _heading_of(str(parameter.name), has_ranker)
            if record := parameter.get_help_record(ctx):
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
