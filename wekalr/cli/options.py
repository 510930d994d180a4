"""The flags that several commands share."""

import functools
import inspect
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wekalr import catalog
from wekalr.cli.output import notes_shown
from wekalr.errors import FormatError, SettingError

if TYPE_CHECKING:
    from wekalr.data.dataset import Dataset
    from wekalr.io.model_input import ModelInput

Data = Annotated[str, Argument(metavar="DATA", help="A file, a benchmark or a demo set.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Jobs = Annotated[int, Option("--jobs", "--n-jobs", "-j", help="How many cores to use; -1 is all.")]
Seed = Annotated[int, Option(help="The seed for folds and sampling; Weka's learners keep theirs.")]
Engine = Annotated[
    str, Option(metavar="auto|weka", help="weka turns off the faster, identical tree builder.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Do not say what was inferred in reading.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
WriteAs = Annotated[
    str, Option(metavar="ranking|ranks|orderings|fantail", help="The form of the rankings.")
]
Plot = Annotated[
    Path | None, Option(metavar="FILE", help="Also draw a plot, as .png, .svg or .pdf.")
]
AllowLoss = Annotated[
    bool, Option("--allow-loss", help="Write even if weights, ties or partial orders are lost.")
]
Share = Annotated[
    float | None, Option(help="The share of features that a scoring filter keeps (0.7).")
]
Rule = Annotated[
    str | None, Option(metavar="per-pair|score-share|pooled", help="What that share means.")
]
MinPairs = Annotated[int | None, Option(help="Keep features that this many pairs chose (1).")]
FILTER_NAMES = "|".join(catalog.FILTERS)
AGGREGATIONS = "exact|borda|local"


def _text(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help)


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def path_of(source: str) -> Path:
    """The file behind DATA, which may be the name of a benchmark or a demo set."""
    from wekalr.datasets.registry import locate

    return locate(source)[0]


def added_up(value: Any) -> Any:
    """The one value of a flag that takes a list, or all its values if it was repeated."""
    from wekalr.io.options import Repeated

    if not isinstance(value, list):
        return value
    return Repeated(value) if len(value) > 1 else next(iter(value), None)


def parse_k(values: list[str] | None) -> int | tuple[int, ...] | None:
    text = ",".join(values) if values else None
    try:
        sizes = None if text is None else tuple(int(size) for size in text.split(","))
    except ValueError:
        raise SettingError(f"k must be a whole number, or several like 2,3; got {text!r}") from None
    return sizes[0] if sizes and len(sizes) == 1 else sizes


@dataclass(frozen=True)
class ReadingFlags:
    columns: Annotated[
        str | None, _text("ranks|orderings|scores|costs", "What the label columns hold.")
    ] = None
    labels: Annotated[
        list[str] | None, _text("N|NAMES", "The number of trailing label columns, or their names.")
    ] = None
    notation: Annotated[
        str | None, _text("letters|spaces", "Rankings like e>abd, where letters tie, or tea milk.")
    ] = None
    unranked: Annotated[str | None, _text("unknown|last", "What a blank rank means.")] = None
    unranked_code: Annotated[
        str | None, _text("TEXT", "What stands for a blank rank, like 0 or -99.")
    ] = None
    id: Annotated[str | None, _text("COLUMN", "The column that identifies rows.")] = None
    ignore: Annotated[
        list[str] | None, _text("COLUMNS", "Columns to leave out, with commas between.")
    ] = None
    keep: Annotated[
        list[str] | None, _text("COLUMNS", "The features; all other columns are ignored.")
    ] = None
    nominal: Annotated[list[str] | None, _text("COLUMNS", "Columns to read as nominal.")] = None
    missing: Annotated[
        list[str] | None, _text("TEXTS", "What stands for a missing feature value.")
    ] = None
    date_format: Annotated[
        str | None, _text("PATTERN", "How dates are written, like dd/MM/yyyy.")
    ] = None
    target: Annotated[str | None, _text("COLUMN", "An ordinary class, in place of rankings.")] = (
        None
    )
    header: Annotated[str | None, _text("LINE|none", "The header's line, from 1.")] = None
    sheet: Annotated[str | None, _text("NAME", "The sheet of an Excel workbook.")] = None
    delimiter: Annotated[str | None, _text("CHARACTER", "What stands between cells.")] = None
    encoding: Annotated[str | None, _text("NAME", "A text file's encoding, like cp1250.")] = None
    quiet: Quiet = False

    def _options(self) -> dict[str, Any]:
        return {name: added_up(value) for name, value in vars(self).items() if name != "quiet"}

    def load(self, name: str) -> "Dataset":
        from wekalr.datasets.loading import load

        with notes_shown(not self.quiet):
            return load(name, **self._options())

    def load_rankings(self, name: str) -> "Dataset":
        data = self.load(name)
        if not data.labels:
            raise FormatError(
                "has no rankings. Expected a column like b>a>c, or label columns given by "
                "--labels and --columns",
                name,
            )
        return data

    def load_features(self, name: str, model: "ModelInput") -> "Dataset":
        from wekalr.io.options import ReadOptions
        from wekalr.io.reading import read_features

        with notes_shown(not self.quiet):
            return read_features(path_of(name), model, ReadOptions(**self._options()))


@dataclass(frozen=True)
class RankerFlags:
    method: Annotated[str, _text("|".join(catalog.METHODS), "The ranker.")] = catalog.DEFAULT_METHOD
    k: Annotated[
        list[str] | None,
        Option("-k", "--k", metavar="K", help="LR2MC's subset size (3), or several, like 2,3."),
    ] = None
    learner: Annotated[
        str | None,
        _text(
            "|".join([*catalog.LEARNERS, '"CLASS OPTIONS"']),
            "The classifier for lr2mc or rpc (j48), or labelwise's regressor; also module:Class.",
        ),
    ] = None
    voting: Annotated[str | None, _text("soft|hard", "RPC's votes.")] = None
    classes: Annotated[str | None, _text("seen|all", "The classes of a subset.")] = None
    n_subsets: Annotated[int | None, Option(help="Sample at most this many subsets.")] = None
    sampling: Annotated[str | None, _text("random|balanced", "How to sample them.")] = None
    aggregation: Annotated[str | None, _text(AGGREGATIONS, "The last two are approximate.")] = None
    decode: Annotated[
        str | None, _text("hard|kendall|spearman|match", "Use probabilities, toward this metric.")
    ] = None
    incomplete: Annotated[
        str | None,
        _text("skip|weight", "What to do with a row that does not order a subset fully."),
    ] = None
    budget: Annotated[
        float | None, Option(help="AutoRanker's work, in about seconds on one core (40).")
    ] = None
    random_state: Annotated[int | None, Option(help="The ranker's seed, if not --seed.")] = None
    select: Annotated[
        str | None, _text(FILTER_NAMES, "Select features on the training rows first.")
    ] = None
    share: Share = None
    rule: Rule = None
    min_pairs: MinPairs = None
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Any parameter of the method; repeatable."),
    ] = None
    searches: Annotated[
        list[str] | None,
        Option(
            "--tune",
            metavar="NAME=V1,V2",
            help="A parameter to choose by cross-validation on the training rows; repeatable.",
        ),
    ] = None

    def build(self, seed: int, n_jobs: int | None = None) -> Any:
        from wekalr.factory import build_ranker

        lists = {"k": parse_k(self.k), "assignments": None, "searches": None}
        settings = given(**asdict(self) | lists)
        grid: dict[str, list[Any]] = {}
        for flag, texts in (("--set", self.assignments), ("--tune", self.searches)):
            for text in texts or ():
                name, equals, value = (part.strip() for part in text.partition("="))
                if not name or not equals:
                    example = "k=2" if flag == "--set" else "k=2,3"
                    raise SettingError(f"{flag} takes NAME=VALUE, like {example}; got {text!r}")
                if (name := name.replace("-", "_")) in settings | grid:
                    raise SettingError(f"{name} is given twice; {flag} must not repeat a setting")
                if flag == "--set":
                    settings[name] = _parse_value(value)
                else:
                    grid[name] = _parse_values(value)
        return build_ranker(settings | given(tune=grid or None), seed, n_jobs)


def _parse_value(text: str) -> Any:
    """As TOML, or else as text. TOML has no word for None."""
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(f"value = {text}")["value"]
    return None if text == "None" else text


def _parse_values(text: str) -> list[Any]:
    whole = _parse_value(f"[{text}]")
    return whole if isinstance(whole, list) else [_parse_value(v.strip()) for v in text.split(",")]


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as flags of their own."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        n: p.annotation for n, p in declared.items() if is_dataclass(p.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    parameters = [
        flag.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in declared.items()
        for flag in (members[name].values() if name in groups else [parameter])
    ]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        built = {
            name: group(**{f: values.pop(f) for f in members[name]})
            for name, group in groups.items()
        }
        command(**values, **built)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
