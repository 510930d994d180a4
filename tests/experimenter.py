"""Weka's own Experimenter, as the judge of studies of ordinary data."""

import pandas as pd
from support import split

from wekalr.weka.bridge import jvm


def weka(name):
    return jvm.java_class(f"weka.experiment.{name}")


def run_experiment(paths, schemes, output, runs, folds, regresses=False):
    """Weka's table of results, which it also writes as `output`."""
    jvm.start()
    evaluator = weka("RegressionSplitEvaluator" if regresses else "ClassifierSplitEvaluator")()
    producer = weka("CrossValidationResultProducer")()
    listener = weka("InstancesResultListener")()
    producer.setSplitEvaluator(evaluator)
    producer.setNumFolds(folds)
    listener.setOutputFile(jvm.java_class("java.io.File")(str(output)))
    producer.setResultListener(listener)
    producer.preProcess()
    for path in paths:
        data = jvm.java_class("weka.core.Instances")(
            jvm.java_class("java.io.FileReader")(str(path))
        )
        data.setClassIndex(data.numAttributes() - 1)
        producer.setInstances(data)
        for scheme in schemes:
            name, *options = split(f"weka.classifiers.{scheme}")
            made = jvm.java_class("weka.classifiers.AbstractClassifier").forName(name, options)
            evaluator.setClassifier(made)
            for run in range(1, runs + 1):
                producer.doRun(run)
    producer.postProcess()
    return jvm.java_class("weka.core.Instances")(jvm.java_class("java.io.FileReader")(str(output)))


def column_of(results, name):
    return list(results.attributeToDoubleArray(results.attribute(name).index()))


def marks_of(results, measure):
    """Datasets × schemes: 1 where the corrected t-test finds a higher value than the first's."""
    tester = weka("PairedCorrectedTTester")()

    def place(name):
        return results.attribute(name).index()

    columns = jvm.java_class("weka.core.Range")
    tester.setInstances(results)
    tester.setRunColumn(place("Key_Run"))
    tester.setFoldColumn(place("Key_Fold"))
    tester.setDatasetKeyColumns(columns(str(place("Key_Dataset") + 1)))
    tester.setResultsetKeyColumns(columns(f"{place('Key_Scheme') + 1}-{place('Key_Scheme') + 3}"))
    firsts = {row.stringValue(place("Key_Dataset")): row for row in results}
    return pd.DataFrame(
        [
            [
                tester.calculateStatistics(row, 0, other, place(measure)).differencesSignificance
                for other in range(1, tester.getNumResultsets())
            ]
            for row in firsts.values()
        ]
    ).mul(-1)
