"""Taking the paths out of a stranger's options, without handing those to any scheme."""

import re
from contextlib import suppress
from functools import cache

from wekalr.errors import JavaError, SettingError
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.options import with_forward_slashes
from wekalr.weka.bridge.schemes import classes_called

_TAKES_PATH = re.compile(r"(-\S+)\s+<.*(?:file|path|director).*>", re.IGNORECASE)
_CLASS = re.compile(r"[A-Za-z.][\w.$]*")
_DEEPEST = 50


def without_paths(name: str, options: str) -> str:
    """Return a class's options without those that name a path, in inner schemes too."""
    if not options.strip():
        return options
    with suppress(JavaError), jvm.session():  # what Weka cannot split, it will not use either
        words = _split(with_forward_slashes(options))
        kept = _kept(_path_flags(name), words, 0)
        return options if kept == words else _joined(kept)
    return options


def _split(options: str) -> list[str]:
    return list(map(str, jvm.java_class("weka.core.Utils").splitOptions(options)))


def _joined(words: list[str]) -> str:
    return str(jvm.java_class("weka.core.Utils").joinOptions(words))


def _kept(flags: frozenset[str], words: list[str], depth: int) -> list[str]:
    if depth > _DEEPEST:
        raise SettingError("its options are nested too deeply")
    end = words.index("--") if "--" in words else len(words)
    outer_words = iter(words[:end])
    kept = []
    for word in outer_words:
        if word in flags:
            next(outer_words, None)
        else:
            kept.append(_specification(word, depth))
    if end == len(words):
        return kept
    # The rest are the options of an inner scheme, which was named before.
    inner = frozenset().union(*map(_path_flags, kept))
    return [*kept, "--", *_kept(inner, words[end + 1 :], depth + 1)]


def _specification(word: str, depth: int) -> str:
    """Take the paths out of a value like "weka.filters.X -a 1", which has options itself."""
    if len(word.split(None, 1)) < 2:
        return word
    with suppress(JavaError), jvm.session():
        name, *words = _split(word)
        kept = _kept(_path_flags(name), words, depth + 1)
        return word if kept == words else _joined([name, *kept])
    return word


@cache
def _path_flags(name: str) -> frozenset[str]:
    """Return the options that take a path, as the schemes of that name describe them."""
    flags = set()
    for kind in classes_called(name) if _CLASS.fullmatch(name) else []:
        scheme = kind()
        if isinstance(scheme, jvm.java_class("weka.core.OptionHandler")):
            for option in jvm.java_class("java.util.Collections").list(scheme.listOptions()):
                if not str(option.name()).strip():  # the heading of an inner scheme's options
                    break
                if match := _TAKES_PATH.fullmatch(str(option.synopsis()).strip()):
                    flags.add(match[1])
    return frozenset(flags)
