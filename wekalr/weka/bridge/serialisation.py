"""Java objects as bytes, and the classes that a model file may hold."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, ClassVar, Self

import numpy as np

from wekalr.errors import DataError, JavaError
from wekalr.weka.bridge import jvm

_ALLOWED = (
    r"java\.lang\.(Object|String(Buffer)?|Number|Boolean|Byte|Character|Short|Integer|Long|Float|Double|Enum)",
    r"java\.util\.(ArrayList|Arrays\$ArrayList|LinkedList|Vector|Stack|BitSet|Random|Map\$Entry)",
    r"java\.util\.((Linked)?Hash(Map|Set)|Hashtable|Properties|Tree(Map|Set))",
    r"java\.util\.concurrent\.atomic\.Atomic(Integer|Long)",
    # The format of a date attribute.
    r"java\.text\.(Format|(Simple)?DateFormat|(Number|Decimal)Format|(Date|Decimal)FormatSymbols)",
    r"java\.util\.(Date|Locale|(Gregorian)?Calendar|(Simple)?TimeZone)",
    r"java\.math\.RoundingMode|sun\.util\.calendar\.ZoneInfo",
    r"weka\.core\.(Abstract|Dense|Sparse|BinarySparse)?Instances?",
    r"weka\.core\.(Attribute(MetaInfo|Locator|Stats)?|(Nominal|Date)AttributeInfo)",
    r"weka\.core\.(String|Relational)Locator",
    r"weka\.core\.(Range|SingleIndex|SelectedTag|Tag|ProtectedProperties|Queue(\$QueueNode)?)",
    r"weka\.core\.(Capabilities(\$Capability)?|(Normalizable|Euclidean|Manhattan|Chebyshev)Distance)",
    r"weka\.core\.((Minkowski|Filtered)Distance|DictionaryBuilder)",
    r"weka\.classifiers\.CostMatrix",  # GuardedInput takes only numbers in it
    r"weka\.core\.(matrix|neighboursearch|tokenizers|stemmers|stopwords)\.[\w.$]+",
    r"weka\.classifiers\.\w*(AbstractClassifier|Classifier|Enhancer|Combiner)",
    r"weka\.classifiers\.(trees|rules|functions|bayes|lazy|meta)\.[\w.$]+",
    r"weka\.(attributeSelection|estimators|clusterers)\.[\w$]+",
    r"weka\.experiment\.Stats",
    r"no\.uib\.cipr\.matrix\.(\w*(Matrix|Vector)|UpLo)",
    r"weka\.filters\.[\w.$]+",
)
# Some of Weka's own classes open files, load classes by name or evaluate expressions.
_EXCLUDED = (
    "AddExpression",
    "MathExpression",
    "SubsetByExpression",
    "NumericTransform",
    "KernelFilter",
    "PrecomputedKernelMatrixKernel",
    r"\w*FromFile",
    "BIFReader",
)
ALLOW_LIST = rf"(?!.*\.({'|'.join(_EXCLUDED)})(\$.*)?$)({'|'.join(_ALLOWED)})"


def to_bytes(objects: Sequence[Any]) -> bytes:
    with jvm.session("cannot serialise the model"):
        written = jvm.java_class("wekalr.Streams").write(
            jvm.array("java.lang.Object", list(objects))
        )
        return bytes(memoryview(written))


def read_objects(content: bytes, most: int, *, trusted: bool) -> list[Any]:
    """Read Java objects. Unless the bytes are trusted, only allowed classes are read."""
    with jvm.session("cannot read the Weka model"):
        stream = jvm.array("byte", np.frombuffer(bytearray(content), np.int8))
        return list(
            jvm.java_class("wekalr.Streams").read(stream, most, None if trusted else ALLOW_LIST)
        )


def from_bytes(content: bytes, kinds: Sequence[str], *, trusted: bool) -> list[Any]:
    objects = read_objects(content, len(kinds), trusted=trusted)
    for java_object, kind in zip_longest(objects, kinds):
        if not isinstance(java_object, jvm.java_class(kind)):
            raise JavaError(f"cannot read the Weka model: it holds no {kind}")
    return objects


def check_allowed(java_object: Any) -> None:
    try:
        read_objects(to_bytes([java_object]), 1, trusted=False)
    except JavaError as error:
        raise DataError(str(error)) from None


class Serialisable:
    """Holds Java objects, which pickle as bytes and come back to life on first use.

    Unpickling must not touch Java: in a forked pool worker, an error there hangs the pool.
    """

    KINDS: ClassVar[tuple[str, ...]]

    def __init__(self, *objects: Any) -> None:
        self._held: bytes | Sequence[Any] = objects

    @property
    def objects(self) -> Sequence[Any]:
        held = self._held
        if isinstance(held, bytes):
            held = self._held = from_bytes(held, self.KINDS, trusted=True)
        return held

    def to_bytes(self) -> bytes:
        return self._held if isinstance(self._held, bytes) else to_bytes(self._held)

    def holds_rows(self) -> bool:
        """Return whether the objects hold instances. Java's stream names every object's class."""
        return b"weka.core.AbstractInstance" in self.to_bytes()

    @classmethod
    def from_untrusted(cls, content: bytes) -> Self:
        return cls(*from_bytes(content, cls.KINDS, trusted=False))

    def __getstate__(self) -> dict[str, bytes]:
        return {"_held": self.to_bytes()}
