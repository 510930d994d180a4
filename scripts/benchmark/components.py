"""The parts that run in Python: aggregation, start-up, the reader, the filters and LRT."""

import compileall
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from itertools import combinations, repeat
from pathlib import Path

import arff
import baselines
import numpy as np
import pandas as pd
from timing import added_megabytes, race, report

import wekalr
from wekalr.weka.bridge import jvm

FILTERS = {
    "cfs": "CfsSubsetEval",
    "infogain": "InfoGainAttributeEval",
    "relieff": "ReliefFAttributeEval",
}


def _noisy_votes(n_rows: int, m: int, k: int, noise: float = 0.5) -> np.ndarray:
    """Each vote follows the row's true ranking, or with probability `noise` is random."""
    rng = np.random.default_rng(1)
    subsets = np.array(list(combinations(range(m), k)))
    keys = rng.random((n_rows, m))[:, subsets]
    keys = np.where(rng.random((n_rows, len(subsets), 1)) < noise, rng.random(keys.shape), keys)
    return np.take_along_axis(subsets[None], keys.argsort(axis=2), axis=2)


def aggregation(options) -> None:
    votes = _noisy_votes(200, 9, 3)
    contenders = {
        "numpy": partial(baselines.over_all_rankings, votes, 9),
        "ours": partial(wekalr.aggregate, votes, 9),
    }
    race(contenders, 1)
    seconds = race(contenders, options.rounds)
    report(
        "NumPy over all 9! rankings / ours, 200 rows, k = 3",
        seconds["numpy"],
        seconds["ours"],
        ">= 100",
    )


def approximation(options) -> None:
    print("  m, k, method: ms a row; rows with the least disagreement; extra disagreement")
    for m, k, n_rows in ((7, 3, 500), (11, 3, 200), (16, 3, 100), (7, 4, 500), (10, 4, 50)):
        votes = _noisy_votes(n_rows, m, k)
        least = None
        for method in ("exact", "local", "borda"):
            run = partial(wekalr.aggregate, votes, m, method=method)
            placed = run()[np.arange(n_rows)[:, None, None], votes]
            wrong = (np.diff(placed, axis=2) < 0).any(axis=2).sum(axis=1)
            least = wrong if least is None else least
            milliseconds = 1000 * np.median(race({method: run}, options.rounds)[method]) / n_rows
            print(
                f"  {m}, {k}, {method}: {milliseconds:.3g}; {(wrong == least).mean():.0%}; "
                f"{wrong.sum() / least.sum() - 1:.1%}"
            )


def startup(options) -> None:
    def run(*command: object) -> None:
        subprocess.run(command, check=True, capture_output=True)

    compileall.compile_dir(Path(wekalr.__file__).parent, quiet=1)  # as pip does
    ours = partial(run, Path(sys.executable).with_name("wekalr"), "--help")
    seconds = race(
        {"ours": ours, "sklearn": partial(run, sys.executable, "-c", "import sklearn")},
        2 * options.rounds,
    )
    report("wekalr --help / import sklearn", seconds["ours"], seconds["sklearn"], "<= 0.3")
    contenders = {
        "ours": partial(run, Path(sys.executable).with_name("wekalr"), "evaluate", "glass"),
        "imports": partial(run, sys.executable, "-c", "import sklearn.tree, pandas"),
    }
    race(contenders, 1)
    seconds = race(contenders, 2 * options.rounds)
    report("wekalr evaluate glass / import sklearn.tree, pandas", *seconds.values(), "<= 1.25")


def reader(options) -> None:
    made = wekalr.make_expected_utility(400_000, 5)
    with tempfile.TemporaryDirectory() as name:
        large, twin, small = (
            Path(name, file) for file in ("large.xarff", "twin.arff", "small.xarff")
        )
        for path, n_rows in ((large, 400_000), (twin, 400_000), (small, 40_000)):
            wekalr.write(wekalr.Dataset(made.X[:n_rows].round(6), made.y[:n_rows]), path)

        def with_liac() -> list:
            with twin.open() as stream:
                return arff.load(stream)["data"][-1][:-1]

        def with_ours(path: Path) -> list:
            return wekalr.read(path).X.iloc[-1].tolist()

        contenders = {
            "liac": with_liac,
            "ours": partial(with_ours, large),
            "small": lambda: with_ours(small) and None,
        }
        seconds = race(contenders, options.rounds)
        memory = added_megabytes("from wekalr import read", f"data = read({str(large)!r})")
        report("liac-arff / ours, 400,000 rows", seconds["liac"], seconds["ours"], ">= 2")
        report("memory / the file's size", memory, large.stat().st_size / 1e6, "<= 4", "MB")
        report("400,000 rows / 40,000", seconds["ours"], seconds["small"], "<= 12")


def _long_table(path: Path, n_people: int) -> None:
    made = wekalr.make_expected_utility(n_people, 5)
    m = 5
    columns = {
        "person": np.repeat(np.arange(n_people), m),
        "age": np.repeat(made.X.iloc[:, 0].round(6), m).to_numpy(),
        "item": np.tile(made.labels, n_people),
        "price": made.X.iloc[:, 1 : m + 1].round(6).to_numpy().ravel(),
        "rank": made.y.ravel().astype(int),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def tables(options) -> None:
    made = wekalr.make_expected_utility(500_000, 5)
    long = {"long": "person,item,rank", "columns": "ranks"}
    with tempfile.TemporaryDirectory() as name:
        given = {"t.csv": {}, "t.xarff": {}, "long.csv": long, "short.csv": long}
        paths = {file: Path(name, file) for file in (*given, "huge.csv")}
        for file in ("t.csv", "t.xarff"):
            wekalr.write(wekalr.Dataset(made.X.round(6), made.y), paths[file])
        _long_table(paths["long.csv"], 200_000)
        _long_table(paths["short.csv"], 20_000)
        with paths["huge.csv"].open("w") as stream:
            stream.writelines(repeat("1," * 999 + "1\n", 250_001))

        def read(file: str) -> None:
            with suppress(*[wekalr.FormatError] * (file == "huge.csv")):
                assert wekalr.read(paths[file], **given.get(file, {})).labels == made.labels

        seconds = race({file: partial(read, file) for file in paths}, options.rounds)
        setup = "from contextlib import suppress; from wekalr import FormatError, read"
        memory = {
            file: added_megabytes(
                setup,
                f"with suppress(FormatError): d = read({str(path)!r}, **{given.get(file, {})})",
            )
            for file, path in paths.items()
        }
        for title, one, other, target in (
            ("CSV / XARFF, 500,000 rows", "t.csv", "t.xarff", "<= 2"),
            ("a long table of 1,000,000 rows / 100,000", "long.csv", "short.csv", "<= 12"),
            (
                "refusing a table past the limit of cells / reading that CSV",
                "huge.csv",
                "t.csv",
                "<= 1",
            ),
        ):
            report(f"{title}: time", seconds[one], seconds[other], target)
            report(f"{title}: memory", memory[one], memory[other], target, "MB")


def selection(options) -> None:
    data = wekalr.load("diau")
    n_features = data.X.shape[1]
    pairs = combinations(range(len(data.labels)), 2)
    problems = [
        wekalr.to_instances(data.X.assign(c=data.y[:, a] > data.y[:, b]), "c").jobject
        for a, b in pairs
    ]

    def wekas(name: str, problems: list) -> list:
        found = []
        for problem in problems:
            evaluator = jvm.java_class(f"weka.attributeSelection.{FILTERS[name]}")()
            evaluator.buildEvaluator(problem)
            if name == "cfs":
                chosen = jvm.java_class("weka.attributeSelection.BestFirst")().search(
                    evaluator, problem
                )
                found.append(np.isin(range(n_features), evaluator.postProcess(chosen)) * 1)
            else:
                found.append([evaluator.evaluateAttribute(at) for at in range(n_features)])
        return found

    def ours(name: str) -> np.ndarray:
        selector = wekalr.PairwiseSelector(name).fit(data.X, data.y)
        return selector.pair_support_ * 1 if name == "cfs" else selector.pair_scores_

    totals = {"weka": 0, "ours": 0}
    for name in FILTERS:
        wekas(name, problems[:3] if name == "relieff" else problems), ours(name)
        seconds = race(
            {"weka": partial(wekas, name, problems), "ours": partial(ours, name)}, options.rounds
        )
        report(f"{name} on diau's 21 pairs, Weka / ours", seconds["weka"], seconds["ours"], ">= 1")
        totals = {who: total + seconds[who] for who, total in totals.items()}
    report("all three, Weka / ours", totals["weka"], totals["ours"], ">= 20")
    setup = (
        "import wekalr; d = wekalr.make_expected_utility({}, 3, 40); s = "
        "wekalr.PairwiseSelector('relieff'); s.fit(d.X[:50], d.y[:50])"
    )
    large, small = (
        added_megabytes(setup.format(n_rows), "s.fit(d.X, d.y)") for n_rows in (16_000, 4_000)
    )
    report(
        "ReliefF's memory, 16,000 rows / 4,000 (4 is linear, 16 quadratic)", large, small, unit="MB"
    )


def lrt(options) -> None:
    data = wekalr.load("cold")

    def fit(ranker, n_rows: int | None = None) -> None:
        ranker.fit(data.X[:n_rows], data.y[:n_rows])

    rankers = {"lrt": wekalr.LRT(), "forest": wekalr.RPC(wekalr.RandomForest())}
    race({name: partial(fit, ranker, 400) for name, ranker in rankers.items()}, 1)
    seconds = race({name: partial(fit, ranker) for name, ranker in rankers.items()}, options.rounds)
    report("LRT / RPC with RandomForest, fitting cold", seconds["lrt"], seconds["forest"], "<= 0.1")
