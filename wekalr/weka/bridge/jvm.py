"""The JVM's life cycle, and the one gate through which Java is called."""

import abc
import collections.abc
import gc
import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import jpype
import jpype.config

from wekalr._utils import threads
from wekalr._utils.clock import setting_up
from wekalr._utils.types import PathLike
from wekalr.errors import HeapFull, JavaError, JavaThrew
from wekalr.weka.bridge import settings
from wekalr.weka.bridge.installation import HELPER_JAR, find_java
from wekalr.weka.bridge.rehearsal import rehearsed

_start_lock = threading.Lock()
_ready = False
_forked = False


def _note_fork() -> None:
    global _forked
    _forked = _forked or _start_lock.locked() or jpype.isJVMStarted()
    if _forked:
        jpype.config.onexit = False  # shutting down a JVM whose threads are gone would hang
        # So would the Java collection that JPype starts from Python's.
        gc.callbacks[:] = [call for call in gc.callbacks if call.__module__ != "_jpype"]
        if hasattr(abc, "_get_dump"):
            _forget_java_collections()


def _forget_java_collections() -> None:
    """Take back JPype's registration of Java's lists and maps as Python's.

    It makes any isinstance(x, Sequence) call Java.

    In a forked child that can hang, and printing a traceback does it. Python has no public way to
    take a registration back. Its private one is the same in CPython 3.7 to 3.14; without it, this
    does nothing.
    """
    kept: list[tuple[Any, type]] = []
    for kind in (
        collections.abc.Sequence,
        collections.abc.MutableSequence,
        collections.abc.Mapping,
    ):
        registered = [each() for each in abc._get_dump(kind)[0]]  # type: ignore[attr-defined]
        kept += [(kind, each) for each in registered if each and not _is_javas(each)]
        kind._abc_registry_clear()  # type: ignore[union-attr]
        kind._abc_caches_clear()  # type: ignore[union-attr]
    for base, each in kept:
        base.register(each)


def _is_javas(kind: type) -> bool:
    return any(meta.__module__ == "_jpype" for meta in type(kind).__mro__)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def configure(
    *, heap: str | None = None, jars: Sequence[PathLike] | None = None, packages: bool | None = None
) -> None:
    """Set up the JVM, before its first use. Worker processes started later inherit the settings.

    Parameters
    ----------
    heap : str, optional
        The most memory that Java may use, like "8g". By default a quarter of the machine's.
    jars : list of paths, optional
        More jars for the class path.
    packages : bool, optional
        Whether to load the Weka packages installed in ``WEKA_HOME`` (``~/wekafiles``). By
        default they are only once `wekalr packages install` has put one there.

    Raises
    ------
    JavaError
        If the JVM already runs with other settings.

    Examples
    --------
    >>> import wekalr
    >>> wekalr.configure(heap="1g")
    >>> wekalr.J48().fit([[0], [1]], ["a", "b"]).classes_.tolist()
    ['a', 'b']
    """
    wanted = settings.as_environment(heap, jars, packages)
    if jpype.isJVMStarted() and not settings.is_in_force(wanted):
        raise JavaError(
            "the JVM is already running and cannot be changed; restart Python (or the notebook's "
            "kernel) and call wekalr.configure before anything uses Weka"
        )
    os.environ.update(wanted)


def start() -> None:
    global _ready
    if _forked:
        raise JavaError(
            "this process was forked from one that runs Java, and a JVM does not survive fork; "
            "start workers with 'spawn' or 'forkserver', or use joblib or threads"
        )
    if _ready and jpype.isJVMStarted():
        return
    with setting_up, _start_lock:
        if not jpype.isJVMStarted():
            _launch()
        elif not _ready:
            _join_running_jvm()
        # Flags do not reach a JVM that another started, and _JAVA_OPTIONS outweighs them.
        java_class("java.util.Locale").setDefault(java_class("java.util.Locale").US)
        # Once the heap is full, there is no room to look these up.
        java_class("java.lang.OutOfMemoryError"), heap_megabytes()
        _ready = True


def _launch() -> None:
    java = find_java()
    flags = rehearsed(java, settings.java_flags(java, in_python=True))
    try:
        jpype.startJVM(
            *flags,
            "-Xrs",  # leaves Ctrl-C and SIGTERM to Python
            jvmpath=java.library,
            classpath=settings.class_path(),
            convertStrings=True,
            interrupt=False,
        )
    except UnicodeError as error:
        raise JavaError(
            "a path of Java, Weka or a jar has letters that the locale lacks; choose a UTF-8 "
            "locale, as with LC_ALL=C.UTF-8"
        ) from error
    except (OSError, RuntimeError) as error:
        raise JavaError(
            f"cannot start the Java in {java.home} ({error}); a JVM that has stopped needs a "
            "restart of Python, and `wekalr doctor` checks the rest"
        ) from error
    if threading.current_thread() is not threading.main_thread():
        # At exit the JVM would wait for ever for the thread that started it.
        jpype.JClass("java.lang.Thread").detach()
        jpype.JClass("java.lang.Thread").attachAsDaemon()
    if settings.loads_packages():
        jpype.JClass("weka.core.WekaPackageManager").loadPackages(
            False, True, False
        )  # as weka.Run does
    wrapper = import_wrapper()
    wrapper.started = True
    wrapper.with_package_support = settings.loads_packages() or None


def _join_running_jvm() -> None:
    """Use a JVM that python-weka-wrapper3 has started."""
    jpype.addClassPath(HELPER_JAR)
    try:
        version = jpype.JClass("weka.core.Version").VERSION
    except (TypeError, ImportError) as error:
        raise JavaError("a JVM without Weka is already running; start wekalr's first") from error
    if not isinstance(version, str):
        raise JavaError("the running JVM was not started with convertStrings=True, as Weka's needs")


def import_wrapper() -> Any:
    """Import weka.core.jvm, but keep its logging.basicConfig from taking effect."""
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        import weka.core.jvm as wrapper
    finally:
        logging.root.removeHandler(placeholder)
    return wrapper


_PRIMITIVES = {
    "double": jpype.JDouble,
    "int": jpype.JInt,
    "byte": jpype.JByte,
    "boolean": jpype.JBoolean,
}


@cache
def java_class(name: Any) -> Any:
    return jpype.JClass(name)


@cache
def _array_type(kind: str, dimensions: int) -> Any:
    return jpype.JArray(_PRIMITIVES.get(kind) or java_class(kind), dimensions)


def array(kind: str, values: Any, dimensions: int = 1) -> Any:
    """Return a Java array of a primitive type or a class. A NumPy array is copied in bulk."""
    return _array_type(kind, dimensions)(values)


def synchronized(java: Any) -> Any:
    return jpype.synchronized(java)


@contextmanager
def session(doing: str = "Weka") -> Iterator[None]:
    """Start the JVM if need be, and turn Java's exceptions into ours."""
    start()
    try:
        threads.make_interruptible(lambda: java_class("java.lang.Thread").currentThread().interrupt)
        yield
    except jpype.JException as error:
        raise _translated(error, doing) from None


def _translated(error: Any, doing: str) -> JavaError:
    chain = [error]
    while chain[-1].getCause() is not None and len(chain) < 10:
        chain.append(chain[-1].getCause())
    if any(isinstance(link, java_class("java.lang.OutOfMemoryError")) for link in chain):
        return HeapFull(
            f"{doing}: Java ran out of memory with a heap of {heap_megabytes()} MB. Raise it with "
            'wekalr.configure(heap="8g") before Weka\'s first use, or set WEKALR_HEAP=8g'
        )
    message = next((link.getMessage() for link in chain if link.getMessage()), None)
    return JavaThrew(f"{doing}: {(message or error.getClass().getName()).strip()}")


def _detach_thread() -> None:
    if _ready and not _forked and jpype.isJVMStarted():
        java_class("java.lang.Thread").detach()


threads.at_worker_exit.append(_detach_thread)


def running_version() -> str | None:
    if _forked or not jpype.isJVMStarted():
        return None
    return str(java_class("java.lang.System").getProperty("java.version"))


def running_weka_version() -> str | None:
    if _forked or not _ready or not jpype.isJVMStarted():
        return None
    return str(java_class("weka.core.Version").VERSION).replace("-", ".")


@cache
def heap_megabytes() -> int:
    return int(java_class("java.lang.Runtime").getRuntime().maxMemory()) >> 20
