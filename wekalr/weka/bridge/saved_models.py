"""What a .model file from Weka's Explorer or command line holds."""

from typing import Any

from wekalr.errors import DataError
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.models import Clusters, Model
from wekalr.weka.bridge.serialisation import read_objects


def model_in(content: bytes, trusted: bool) -> Model | Clusters:
    java_scheme, header, ignored = [*read_objects(content, 3, trusted=trusted), None, None, None][
        :3
    ]
    kind = next(
        (k for k in (Model, Clusters) if isinstance(java_scheme, jvm.java_class(k.KINDS[0]))), None
    )
    if kind is None:
        raise DataError("holds no classifier or clusterer, or is truncated")
    if not isinstance(header, jvm.java_class("weka.core.Instances")):
        raise DataError(
            "lacks the header that names the model's attributes, or is truncated; save the model "
            "from Weka's Explorer, or with -d on its command line"
        )
    with jvm.session():
        if kind is Clusters:
            return Clusters(java_scheme, _clustered_on(header, ignored))
        if not 0 <= header.classIndex() < header.numAttributes():
            raise DataError("does not say which attribute is the class")
        return Model(java_scheme, header)


def _clustered_on(header: Any, ignored: Any) -> Any:
    """Return the header without the class, and without what the Explorer was told to ignore."""
    unused = {header.classIndex(), *map(int, [] if ignored is None else ignored)} - {-1}
    header.setClassIndex(-1)
    for column in sorted(unused, reverse=True):
        header.deleteAttributeAt(column)
    return header


def class_and_options(java_scheme: Any) -> tuple[str, str]:
    with jvm.session():
        has_options = isinstance(java_scheme, jvm.java_class("weka.core.OptionHandler"))
        options = (
            jvm.java_class("weka.core.Utils").joinOptions(java_scheme.getOptions())
            if has_options
            else ""
        )
        return str(java_scheme.getClass().getName()), str(options)
