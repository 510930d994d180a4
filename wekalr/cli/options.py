"""The flags that several commands share."""

import functools
import inspect
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import Field, asdict, dataclass, fields, is_dataclass, make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wekalr.cli.output import notes_shown
from wekalr.errors import SettingError
from wekalr.io.options import ReadOptions, Repeated
from wekalr.registry import catalog

if TYPE_CHECKING:
    from wekalr.data.dataset import Dataset
    from wekalr.io.formats.registry import Format
    from wekalr.io.model_input import ModelInput
    from wekalr.io.suggesting import Suggestion

Data = Annotated[str, Argument(metavar="DATA", help="A file, a benchmark or a demo set.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Jobs = Annotated[int, Option("--jobs", "-j", help="How many cores to use; -1 is all.")]
Seed = Annotated[int, Option(help="The seed for folds and sampling; Weka's learners keep theirs.")]
Engine = Annotated[
    str,
    Option(
        metavar="auto|builder|weka",
        help="What grows J48's and RandomForest's trees. By auto, Weka grows those that are kept.",
    ),
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Do not say what was inferred in reading.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
WriteAs = Annotated[
    str, Option(metavar="ranking|ranks|orderings|fantail|weka-lr", help="The form of the rankings.")
]
Plot = Annotated[
    Path | None, Option(metavar="FILE", help="Also draw a plot, as .png, .svg or .pdf.")
]
AllowLoss = Annotated[
    bool, Option("--allow-loss", help="Write even if ties, partial orders or features are lost.")
]
Force = Annotated[
    bool,
    Option("--force", help="Replace even a file of another kind, or a workbook of several sheets."),
]
Incomplete = Annotated[
    str | None,
    Option(metavar="weight|skip", help="What to do with a row that does not order a subset fully."),
]
Share = Annotated[
    float | None, Option(help="The share of features that a scoring filter keeps (0.7).")
]
Rule = Annotated[
    str | None, Option(metavar="per-pair|score-share|pooled|discard", help="What that share means.")
]
MinPairs = Annotated[int | None, Option(help="Keep features that this many pairs chose (1).")]
FILTER_NAMES = "|".join(catalog.FILTERS)
AGGREGATIONS = "exact|borda|local"


def _text(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help)


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def path_of(source: str) -> Path:
    """Return the file behind DATA, which may be the name of a benchmark or a demo set."""
    from wekalr.datasets.registry import locate

    return locate(source)[0]


def check_data_output(path: Path, file_format: "Format", *inputs: Path | None, force: bool) -> None:
    from wekalr.io import replacing

    replacing.check_data_output(path, file_format, *inputs, force=force)


def added_up(value: Any) -> Any:
    """Return the one value of a flag that takes a list, or all its values if it was repeated."""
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


def _flag_for(option: Field[Any]) -> tuple[str, Any, None]:
    about = option.metadata
    kind = list[str] | None if about["is_list"] else str | None
    return option.name, Annotated[kind, _text(about["metavar"], about["help"])], None


_ReadingFields: Any = make_dataclass(
    "_ReadingFields", map(_flag_for, fields(ReadOptions)), frozen=True
)


@dataclass(frozen=True)
class ReadingFlags(_ReadingFields):  # type: ignore[misc]
    quiet: Quiet = False

    def _options(self) -> dict[str, Any]:
        return {name: added_up(value) for name, value in vars(self).items() if name != "quiet"}

    def load(self, name: str, strict: bool = True) -> "Dataset":
        """Load a dataset. Unless `strict`, the flags are another file's, and may name absent
        columns.
        """
        from wekalr.datasets.loading import load_dataset

        with notes_shown(not self.quiet):
            return load_dataset(name, self._options(), strict)

    def load_rankings(self, name: str, strict: bool = True) -> "Dataset":
        return self._with_rankings(self.load(name, strict), name)

    def load_with_folds(self, name: str, column: str) -> tuple["Dataset", Any]:
        from wekalr.datasets.loading import load_with_folds

        with notes_shown(not self.quiet):
            data, folds = load_with_folds(name, self._options(), column)
        return self._with_rankings(data, name), folds

    def load_features(self, name: str, model: "ModelInput") -> "Dataset":
        from wekalr.io.reading import read_features

        with notes_shown(not self.quiet):
            return read_features(path_of(name), model, ReadOptions(**self._options()))

    def suggestions(self, name: str) -> list["Suggestion"]:
        from wekalr.io.reading import suggest

        return suggest(path_of(name), **self._options())

    def _with_rankings(self, data: "Dataset", name: str) -> "Dataset":
        from wekalr.io.reading import no_rankings

        if not data.labels:
            raise no_rankings(path_of(name), ReadOptions(**self._options()))
        return data


@dataclass(frozen=True)
class RankerFlags:
    method: Annotated[
        str | None,
        _text(
            "|".join(catalog.METHODS),
            f"The ranker ({catalog.DEFAULT_METHOD}); or your own, as module:Class.",
        ),
    ] = None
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
    incomplete: Incomplete = None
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

    @property
    def are_given(self) -> bool:
        return bool(given(**asdict(self)))

    def build(self, seed: int, n_jobs: int | None = None, engine: str = "auto") -> Any:
        from wekalr.rankers.reduction.base import with_engine
        from wekalr.registry.factory import build_ranker, module_named

        if module_named(self.method or "") or module_named(self.learner or ""):
            sys.path.insert(0, str(Path.cwd()))  # as for a script that is run there
        return with_engine(build_ranker(self._settings(), seed, n_jobs), engine)

    def stated(self, ranker: Any, n_labels: int) -> dict[str, Any]:
        """Return every setting of the ranker that was built."""
        from wekalr.registry.describing import settings_of

        return settings_of(ranker, n_labels, self._settings())

    def _settings(self) -> dict[str, Any]:
        lists = {"k": parse_k(self.k), "assignments": None, "searches": None}
        settings = {"method": catalog.DEFAULT_METHOD} | given(**asdict(self) | lists)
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
        return settings | given(tune=grid or None)


def _parse_value(text: str) -> Any:
    """Read a value as TOML, or else as text. TOML has no word for None."""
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
