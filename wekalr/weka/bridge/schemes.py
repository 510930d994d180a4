"""Finding Weka's schemes by name, and making them with options."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from typing import Any

from wekalr._utils.checks import check_choice
from wekalr.errors import JavaThrew, SettingError, shown
from wekalr.weka.bridge import jvm, packages
from wekalr.weka.bridge.options import joined_options, with_forward_slashes

KINDS = {
    "classifier": "weka.classifiers.Classifier",
    "filter": "weka.filters.Filter",
    "evaluator": "weka.attributeSelection.ASEvaluation",
    "search": "weka.attributeSelection.ASSearch",
    "kernel": "weka.classifiers.functions.supportVector.Kernel",
    "clusterer": "weka.clusterers.Clusterer",
    "associator": "weka.associations.Associator",
}
_TOOLS = (  # what else weka.Run runs
    "weka.core.CommandlineRunnable",
    "weka.core.converters.Loader",
    "weka.core.converters.Saver",
    "weka.datagenerators.DataGenerator",
)
_ESTIMATORS = {
    "classifier": "WekaClassifier or WekaRegressor",
    "filter": "WekaFilter or WekaSampler",
    "evaluator": "WekaSelector, as its evaluator,",
    "search": "WekaSelector, as its search,",
    "kernel": "the option -K of a scheme like SMO",
    "clusterer": "WekaClusterer",
    "associator": "WekaAssociator",
}


@dataclass(frozen=True)
class Scheme:
    kind: str
    name: str  # a full or short class name
    options: str

    @classmethod
    def parse(cls, kind: str, text: Any, options: Any = "") -> "Scheme":
        """Read a class name, maybe with options after it, as the Explorer copies it."""
        if isinstance(options, list | tuple):
            options = joined_options(list(map(str, options)))
        if not isinstance(text, str) or not text.split() or not isinstance(options, str):
            raise SettingError(
                f"a Weka {kind} is a class name and a string or list of options; "
                f"got {text!r}, {options!r}"
            )
        name, *inline = text.split(None, 1)
        return cls(kind, name, " ".join([*inline, options]).strip())

    @property
    def title(self) -> str:
        return self.name.rpartition(".")[2]

    def with_options(self, values: Mapping[str, Any]) -> "Scheme":
        """Return the scheme with more options, like ``{"M": 5, "U": True}``.

        They go first, as those after -- are another scheme's.
        """
        words = []
        for name, value in values.items():
            flag = f"-{name.lstrip('-')}"
            if flag in self.options.partition(" -- ")[0].split():
                raise SettingError(f"{self.title} is given the option {flag} twice")
            if value is not False:
                words += [flag] if value is True else [flag, str(value)]
        return replace(self, options=f"{joined_options(words)} {self.options}".strip())

    def is_a(self, interface: str) -> bool:
        jvm.start()
        return issubclass(find_class(self.name, self.kind), jvm.java_class(interface))

    def in_full(self) -> str:
        """Return the scheme as the Explorer copies it, with every option."""
        java_scheme = self.create()
        with jvm.session():
            return str(jvm.java_class("weka.core.Utils").toCommandLine(java_scheme)).strip()

    def create(self) -> Any:
        jvm.start()
        scheme_class = find_class(self.name, self.kind)
        try:
            with jvm.session(f"{self.title} refuses the options {shown(self.options, 200)}"):
                scheme = scheme_class()
                utils = jvm.java_class("weka.core.Utils")
                options = utils.splitOptions(with_forward_slashes(self.options))
                if isinstance(scheme, jvm.java_class("weka.core.OptionHandler")):
                    scheme.setOptions(options)
                utils.checkForRemainingOptions(options)
        except JavaThrew as error:
            raise SettingError(str(error)) from None
        return scheme


def _load(name: str) -> Any:
    try:
        with jvm.session():
            java_class = jvm.java_class("weka.core.WekaPackageClassLoaderManager").forName(
                name, False
            )
            return jvm.java_class(java_class)
    except JavaThrew:
        return None


@cache
def _class_names() -> list[str]:
    with jvm.session():
        manager = jvm.java_class("weka.core.WekaPackageClassLoaderManager")
        in_packages = manager.getWekaPackageClassLoaderManager().getPackageJarFileClasses()
        in_weka = jvm.java_class("weka.core.ClassCache")().find("")
        names = [
            name
            for classes in (in_weka, in_packages)
            for name in classes.toString()[1:-1].split(", ")
        ]
    return sorted({name for name in names if name and "$" not in name})


def _classes(bases: Iterable[str], ending: str = "") -> list[str]:
    """Return the names of the classes that derive from some bases.

    Loading a class is slow, so names are sifted first: by their ending, or else by package.
    """
    names = [name for name in _class_names() if name.lower().endswith(ending.lower())]
    return sorted(
        {
            name
            for base in bases
            for name in names
            if (ending or name.startswith(base.rpartition(".")[0])) and _is_a(_load(name), base)
        }
    )


def _is_a(java_class: Any, base: str) -> bool:
    if java_class is None or not issubclass(java_class, jvm.java_class(base)):
        return False
    modifier = jvm.java_class("java.lang.reflect.Modifier")
    described = java_class.class_
    flags = described.getModifiers()
    can_be_made = any(c.getParameterCount() == 0 for c in described.getConstructors())
    return bool(can_be_made and modifier.isPublic(flags) and not modifier.isAbstract(flags))


def _matches(name: str, bases: Iterable[str]) -> list[str]:
    if (java_class := _load(name)) is not None:
        return [name] if any(_is_a(java_class, base) for base in bases) else []
    return _classes(bases, "." + name.lstrip("."))


def classes_called(name: str) -> list[Any]:
    """Return the schemes of any kind that a full or short name may stand for."""
    return [_load(match) for match in _matches(name, KINDS.values())]


@cache
def find_class(name: str, kind: str | None = None) -> Any:
    bases = [KINDS[kind]] if kind else list(KINDS.values())
    matches = _matches(name, bases)
    if len(matches) == 1:
        return _load(matches[0])
    if matches:
        raise SettingError(f"{shown(name)} is ambiguous: it may be {' or '.join(matches)}")
    what = f"Weka {kind or 'scheme'}"
    if other := next((each for each in KINDS if _matches(name, [KINDS[each]])), None):
        raise SettingError(
            f"{name} is not a {what}, but a Weka {other}; {_ESTIMATORS[other]} takes it"
        )
    if _load(name) is not None:
        raise SettingError(f"{name} is not a {what}")
    titles = [full.rpartition(".")[2] for full in _classes(bases)]
    close = get_close_matches(name.rpartition(".")[2], titles, 1)
    hint = f"did you mean {close[0]}? " if close else ""
    raise SettingError(
        f"unknown {what} {shown(name, 200)}; {hint}`wekalr schemes` lists them. "
        f"{packages.advice_on(name)}"
    )


def runnable_name(name: str) -> str:
    """Return the full name of a scheme, or of another class that Weka's command line runs."""
    if _load(name) is not None:
        return name
    tools = _matches(name, _TOOLS)
    if len(tools) == 1 and not _matches(name, KINDS.values()):
        return tools[0]
    return str(find_class(name).class_.getName())


def list_schemes(kind: str | None = None) -> list[str]:
    """Return the full class names of the Weka schemes that are available.

    Parameters
    ----------
    kind : {"classifier", "filter", "evaluator", "search", "kernel", "clusterer", "associator"}
        By default, all. To Weka, a regressor is a classifier.

    Returns
    -------
    list of str
        The names, such as "weka.classifiers.trees.J48".

    Examples
    --------
    >>> import wekalr
    >>> "weka.clusterers.SimpleKMeans" in wekalr.list_schemes("clusterer")
    True
    """
    if kind is not None:
        check_choice("kind", kind, KINDS)
    return _classes([KINDS[kind]] if kind else KINDS.values())


def scheme_options(name: str) -> str:
    """Return Weka's own description of a scheme and its options.

    Parameters
    ----------
    name : str
        A full class name, or a unique short one.

    Returns
    -------
    str
        The text, in lines that are ready to print.

    Examples
    --------
    >>> import wekalr
    >>> "Set confidence threshold for pruning" in wekalr.scheme_options("J48")
    True
    """
    with jvm.session(name):
        scheme = find_class(name)()
        parts = [scheme.getClass().getName()]
        if hasattr(scheme, "globalInfo"):
            parts.append(scheme.globalInfo().strip())
        if isinstance(scheme, jvm.java_class("weka.core.OptionHandler")):
            defaults = jvm.java_class("weka.core.Utils").joinOptions(scheme.getOptions())
            listed = jvm.java_class("java.util.Collections").list(scheme.listOptions())
            parts.append(f"Defaults: {defaults}")
            parts.append("\n".join(f"{o.synopsis()}\n{o.description()}" for o in listed))
    return "\n\n".join(parts)
