"""Mining association rules."""

from collections.abc import Iterator
from typing import Any

from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.schemes import Scheme
from wekalr.weka.bridge.suitability import training

_COUNTS = {
    "premise_count": "getPremiseSupport",
    "consequence_count": "getConsequenceSupport",
    "count": "getTotalSupport",
}
_MEASURES = ("confidence", "lift", "leverage", "conviction")


def mine(scheme: Scheme, instances: Any, weighted: bool) -> tuple[dict[str, list[Any]] | None, str]:
    """Return the rules column by column, or None if the scheme has only text; and Weka's report."""
    with training(scheme, instances, weighted) as associator:
        instances.setClassIndex(-1)  # a scheme that needs a class has an option for it
        associator.buildAssociations(instances)
        producer = jvm.java_class("weka.associations.AssociationRulesProducer")
        if not isinstance(associator, producer) or not associator.canProduceRules():
            return None, str(associator.toString())
        has_class = (
            isinstance(associator, jvm.java_class("weka.associations.Apriori"))
            and associator.getCar()
        )
        rules = (
            _class_rules(associator) if has_class else associator.getAssociationRules().getRules()
        )
        return _columns(list(rules)), str(associator.toString())


def _class_rules(apriori: Any) -> Iterator[Any]:
    """Yield Apriori's rules for a class (-A), on which its own `getAssociationRules` fails."""
    item = jvm.java_class("weka.associations.NominalItem")
    rule = jvm.java_class("weka.associations.DefaultAssociationRule")
    features = apriori.getInstancesNoClass()
    classes = apriori.getInstancesOnlyClass()
    class_counts = classes.attributeStats(0).nominalCounts

    def items(item_set: Any, data: Any) -> Any:
        chosen = [
            item(data.attribute(column), value)
            for column, value in enumerate(item_set.items())
            if value >= 0
        ]
        return jvm.java_class("java.util.ArrayList")(chosen)

    premises, consequences, *_ = apriori.getAllTheRules()
    for premise, consequence in zip(premises, consequences, strict=True):
        yield rule(
            items(premise, features),
            items(consequence, classes),
            rule.METRIC_TYPE.CONFIDENCE,
            premise.counter(),
            class_counts[consequence.itemAt(0)],
            consequence.counter(),
            features.numInstances(),
        )


def _columns(rules: list[Any]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {
        "premise": [tuple(map(str, rule.getPremise())) for rule in rules],
        "consequence": [tuple(map(str, rule.getConsequence())) for rule in rules],
    }
    for name, call in _COUNTS.items():
        columns[name] = [int(getattr(rule, call)()) for rule in rules]
    columns["support"] = [
        int(rule.getTotalSupport()) / int(rule.getTotalTransactions()) for rule in rules
    ]
    for name in _MEASURES:
        columns[name] = [float(rule.getNamedMetricValue(name.capitalize())) for rule in rules]
    return columns
