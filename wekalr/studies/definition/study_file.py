"""Reading a study from its TOML file."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from wekalr._utils.checks import check_choice
from wekalr._utils.types import PathLike
from wekalr.data.dataset import first_repeat
from wekalr.errors import FormatError, SettingError
from wekalr.io.options import split_names
from wekalr.io.text_files import open_text
from wekalr.registry.factory import module_named
from wekalr.studies import papers
from wekalr.studies.definition.imports import importable
from wekalr.studies.definition.methods import FIRST_FOUR, MethodGrid, modules_of, parse_grid
from wekalr.studies.definition.own_methods import is_own, parse_own
from wekalr.studies.definition.own_metrics import OwnMetric
from wekalr.studies.definition.sources import parse_sources
from wekalr.studies.definition.study import Study, StudyFilter, StudyProtocol
from wekalr.studies.definition.tables import BadKey, Strict, as_list, checked

_Table = dict[str, Any]


class _StudyFile(Strict, frozen=True):
    title: str | int | float | None = None
    extends: str | None = None
    datasets: str | _Table | list[str | _Table] = msgspec.field(default_factory=list)
    methods: _Table | list[_Table] = msgspec.field(default_factory=list)
    protocol: _Table = msgspec.field(default_factory=dict)
    quick: _Table = msgspec.field(default_factory=dict)


@contextmanager
def opened_study(name: PathLike) -> Iterator[Study]:
    """Yield a built-in study, or that of a TOML file with its folder on Python's path."""
    if name in papers.names():
        yield _built_in(str(name))
        return
    path = Path(name)
    if not path.is_file():
        raise FormatError(
            f"no such file; a study is {', '.join(papers.names())} or a TOML file", name
        )
    with _errors_in(path) as text:
        file = checked(tomllib.loads(text), _StudyFile, "the study")
        base = Study(path.stem) if file.extends is None else _built_in(file.extends)
    base = replace(base, path=path)
    modules = [name for entry in as_list(file.methods) for name in modules_of(entry)]
    metrics = [
        name for key in ("metric", "metrics") for name in as_list(file.protocol.get(key, []))
    ]
    modules += filter(None, (module_named(str(name)) for name in metrics))
    # With no module of the user's to find, a stray file there must not hide one of Python's.
    with importable(base.import_folders, modules, first=bool(modules)):
        with _errors_in(path):
            study = _extended(base, file, path.parent)
        yield study


def _built_in(name: str) -> Study:
    check_choice("extends", name, papers.names())
    path = papers.study_file(name)
    stated = tomllib.loads(path.read_text("utf-8"))
    first_four = stated.pop(FIRST_FOUR, [])  # a step of one paper's, which is not for other studies
    file = checked(stated, _StudyFile, "the study")
    study = _extended(Study(name, paper=name), file, path.parent)
    return replace(
        study, entries=[*study.entries, *(MethodGrid(each, True) for each in first_four)]
    )


@contextmanager
def _errors_in(path: Path) -> Iterator[str]:
    """Yield the file's text, and give errors the file's name and, where it is clear, the line."""
    with open_text(path) as stream:
        text = stream.read()
    try:
        yield text
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise FormatError(f"is not TOML: {error}", path, int(line[1]) if line else None) from error
    except SettingError as error:
        key = re.escape(error.key) if isinstance(error, BadKey) and error.key else "(?!)"
        lines = [n for n, row in enumerate(text.split("\n"), 1) if re.search(rf"\b{key}\s*=", row)]
        raise FormatError(str(error), path, lines[0] if len(lines) == 1 else None) from error


def _extended(base: Study, file: _StudyFile, folder: Path) -> Study:
    datasets: list[Any] = as_list(file.datasets)
    sources = [s for entry in datasets for s in parse_sources(entry, folder)]
    if isinstance(column := file.protocol.get("folds"), str):
        raise BadKey(
            "folds in [protocol] is a number. A column of folds goes with its dataset, like "
            f'{{path = "a.csv", folds = "{column}"}}',
            "folds",
        )
    stated = msgspec.structs.asdict(base.protocol) | file.protocol
    protocol = checked(stated, StudyProtocol, "[protocol]")
    entries = list(base.entries)
    for each in as_list(file.methods):
        entries += parse_own(each, folder, protocol.seed) if is_own(each) else [parse_grid(each)]
    own_metrics = filter(module_named, dict.fromkeys(protocol.named_metrics))
    listed = {k: split_names(v, []) if isinstance(v, str) else v for k, v in file.quick.items()}
    quick = checked(listed, StudyFilter, "[quick]")
    study = replace(
        base,
        title=base.title if file.title is None else str(file.title),
        sources=sources or base.sources,
        entries=entries,
        protocol=protocol,
        own_metrics=list(map(OwnMetric.named, own_metrics)),
        quick=quick.over(
            msgspec.structs.replace(base.quick, datasets=None) if sources else base.quick
        ),
    )
    if not study.sources or not study.entries:
        raise SettingError("a study needs datasets and at least one [[methods]] table")
    if (repeat := first_repeat([source.name for source in study.sources])) is not None:
        raise SettingError(f"two datasets are both called {repeat!r}; give one a name")
    return study
