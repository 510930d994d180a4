"""Whether a scheme suits the data, and what to use where it does not."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wekalr._utils.process_wide import collector_paused
from wekalr.errors import CannotWeigh, DataError, JavaThrew, shown
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.transfer import features_of

_WORD_COUNTS = "-F weka.filters.unsupervised.attribute.StringToWordVector"


def check_takes_weights(java_scheme: Any, title: str) -> None:
    if not isinstance(java_scheme, jvm.java_class("weka.core.WeightedInstancesHandler")):
        raise CannotWeigh(
            f"Weka's {title} cannot use row weights (sample_weight); it would ignore them"
        )


@contextmanager
def training(scheme: Scheme, instances: Any, weighted: bool) -> Iterator[Any]:
    """Yield a new scheme, for the block to train on these rows."""
    java_scheme = scheme.create()
    try:
        with jvm.session(scheme.title), collector_paused:
            if weighted:
                check_takes_weights(java_scheme, scheme.title)
            if instances.checkForStringAttributes() and not _handles(
                java_scheme, "STRING_ATTRIBUTES"
            ):
                raise _text_refusal(scheme, java_scheme, instances)
            yield java_scheme
    except JavaThrew as error:
        raise JavaThrew(f"{error}{_other_estimator(scheme, java_scheme, instances)}") from None


def takes_text(scheme: Scheme) -> bool:
    java_scheme = scheme.create()
    with jvm.session(scheme.title):
        return _handles(java_scheme, "STRING_ATTRIBUTES")


def _handles(java_scheme: Any, capability: str) -> bool:
    wanted = jvm.java_class("weka.core.Capabilities$Capability").valueOf(capability)
    return bool(java_scheme.getCapabilities().handles(wanted))


def _text_refusal(scheme: Scheme, java_scheme: Any, instances: Any) -> DataError:
    name = next(feature.name for feature in features_of(instances) if feature.kind == "text")
    wrapper = (
        f"Filtered{scheme.kind.capitalize()} {_WORD_COUNTS} -W {java_scheme.getClass().getName()}"
    )
    return DataError(
        f"the column {shown(name)} is free text, which Weka's {scheme.title} cannot use. To have "
        f"its words counted, use the scheme {wrapper!r}. If it holds a few values that repeat, "
        "make it nominal with .astype('category')"
    )


def _other_estimator(scheme: Scheme, java_scheme: Any, instances: Any) -> str:
    if scheme.kind != "classifier":
        return ""
    with jvm.session():
        is_nominal = instances.classAttribute().isNominal()
        classifies = _handles(java_scheme, "BINARY_CLASS")
        regresses = _handles(java_scheme, "NUMERIC_CLASS")
    if is_nominal and regresses and not classifies:
        return " It predicts numbers, so WekaRegressor takes it."
    if not is_nominal and classifies and not regresses:
        return " It predicts classes, so WekaClassifier takes it."
    return ""
