import re

import numpy as np
import pandas as pd
import pytest
from support import split, weka_process

import wekalr
from wekalr import WekaAssociator, WekaClusterer


@pytest.mark.parametrize("command", ["SimpleKMeans -N 3 -S 4", "EM -N 3", "FarthestFirst -N 4"])
def test_clusterers_equal_the_command_line(commute, tmp_path, command):
    X = commute.X
    (name, *options) = split(f"weka.clusterers.{command}")
    train, test, saved = (tmp_path / file for file in ("a.arff", "b.arff", "weka.model"))
    wekalr.write(wekalr.Dataset(X[:150]), train)
    wekalr.write(wekalr.Dataset(X), test)
    output = weka_process(name, "-t", train, "-T", test, "-p", 0, "-d", saved, *options)
    expected = [int(line.split()[1]) for line in output.strip().splitlines()]
    fitted = WekaClusterer(command).fit(X[:150])
    assert list(fitted.labels_) == expected[:150] and fitted.n_clusters_ == len(set(expected))
    wekalr.save_model(fitted, tmp_path / "m.wekalr")
    assert list(wekalr.load_model(tmp_path / "m.wekalr").predict(X)) == expected
    assert fitted.describe() in weka_process(name, "-t", train, "-d", saved, *options)
    assert list(wekalr.load_weka_model(saved).predict(X)) == expected


@pytest.mark.parametrize(
    "command", ["Apriori -C 0.5", "Apriori -A -C 0.4", "FPGrowth -C 0.4", "Apriori -T 1 -C 1.1"]
)
def test_associators_equal_the_command_line(favourite, tmp_path, command):
    (X, y, _) = favourite
    (name, *options) = split(f"weka.associations.{command}")
    table = X.select_dtypes("category").assign(best=y)
    table = pd.get_dummies(table) if "FP" in name else table
    wekalr.write(wekalr.Dataset(table), tmp_path / "a.arff")
    output = weka_process(name, "-t", tmp_path / "a.arff", *options)
    wekalr.save_model(WekaAssociator(command).fit(table), tmp_path / "m.wekalr")
    fitted = wekalr.load_model(tmp_path / "m.wekalr")
    assert fitted.describe().strip() in output
    printed = re.findall(r"\d+\. (.*) (\d+) ==> (.*?) (\d+) +<?conf:\((.*?)\)", output)
    assert len(printed) > 3

    def matching(items):
        return np.all([table[n].astype(str) == v for n, v in (i.split("=") for i in items)], axis=0)

    for rule, (premise, before, _, both, confidence) in zip(
        fitted.rules_.to_dict("records"), printed, strict=False
    ):
        assert all(item in premise for item in rule["premise"])
        assert (rule["premise_count"], rule["count"]) == (int(before), int(both))
        assert rule["confidence"] == pytest.approx(float(confidence), abs=0.0051)
        left = matching(rule["premise"])
        right = matching(rule["consequence"])
        assert rule["support"] == (left & right).mean()
        assert rule["lift"] == pytest.approx(right[left].mean() / right.mean())
    assert len(fitted.rules_) == len(printed)


def test_no_rules_are_an_empty_table(favourite):
    X, y, _ = favourite
    for options in ("-C 1 -M 0.9", "-A -C 1 -M 0.9"):
        rules = WekaAssociator("Apriori", options).fit(X[["weather"]], y).rules_
        assert rules.empty and "confidence" in rules
