"""Worths and effects, beside choix and statsmodels."""

from functools import partial
from pathlib import Path

import choix
import numpy as np
from statsmodels.discrete.conditional_models import ConditionalLogit
from timing import race, report

import wekalr


def _survey(n_rows: int, n_labels: int, n_features: int = 0) -> wekalr.Dataset:
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n_rows, n_features))
    utilities = rng.normal(0, 0.5, n_labels) + X @ rng.normal(0, 0.3, (n_features, n_labels))
    return wekalr.Dataset(X, -utilities - rng.gumbel(size=utilities.shape))


def _conditional_logit(data: wekalr.Dataset) -> np.ndarray:
    m = len(data.labels)
    orders = data.y.argsort(axis=1)
    place, later = np.triu_indices(m)
    place = place[:-1]
    later = later[:-1]
    labels = orders[:, later]
    own = np.column_stack([np.ones(len(data)), data.X])
    columns = np.einsum("np,nlm->nlpm", own, np.eye(m)[labels, :-1]).reshape(labels.size, -1)
    choices = (m * np.arange(len(data))[:, None] + place).ravel()
    model = ConditionalLogit(np.tile(place == later, len(data)), columns, groups=choices)
    return model.fit(disp=0, gtol=1e-7).params


def _growth(title: str, work, sizes: tuple[int, int, int], options) -> None:
    large = _survey(*sizes)
    small = _survey(sizes[0] // 10, *sizes[1:])
    jobs = {"large": lambda: work(large) and None, "small": lambda: work(small) and None}
    seconds = race(jobs, options.rounds)
    report(f"{title}: ten times the rows", seconds["large"], seconds["small"], "<= 12")


def segments(options) -> None:
    path = Path(__file__).resolve().parents[3] / "shared/choices/dublin-west.csv"
    if not path.is_file():
        print(f"  left out, since it needs {path}")
        return
    ballots = wekalr.read(path, labels=9, columns="orderings", unranked="last", unranked_code=0)
    tenth = ballots.take(slice(0, None, 10))
    jobs = {
        "worths": lambda: wekalr.worths(ballots) and None,
        "all": lambda: wekalr.segments(ballots, 4) and None,
        "tenth": lambda: wekalr.segments(tenth, 4) and None,
    }
    race(jobs, 1)
    seconds = race(jobs, options.rounds)
    report("four segments / worths", seconds["all"], seconds["worths"], "<= 200")
    report("ten times the people", seconds["all"], seconds["tenth"], "<= 10")


def inference(options) -> None:
    many = _survey(100_000, 10)
    few = _survey(500, 5, 3)
    found = {}
    wekalr.worths(few)
    orders = many.y.argsort(axis=1).tolist()
    jobs = {
        "choix": partial(choix.ilsr_rankings, 10, orders),
        "worths": lambda: wekalr.worths(many).table["log_worth"].to_numpy(),
        "logit": partial(_conditional_logit, few),
        "effects": lambda: wekalr.effects(few).table["coef"].to_numpy(),
    }
    seconds = race({n: lambda n=n: found.update({n: jobs[n]()}) for n in jobs}, options.rounds)
    np.testing.assert_allclose(found["worths"], found["choix"], atol=1e-3)
    np.testing.assert_allclose(found["effects"], found["logit"], atol=1e-3)
    report("choix / worths, 100,000 rankings", seconds["choix"], seconds["worths"], ">= 20")
    report("ConditionalLogit / effects, 500 rows", seconds["logit"], seconds["effects"], ">= 20")
    _growth("worths", wekalr.worths, (100_000, 10, 0), options)
    _growth("effects", wekalr.effects, (100_000, 5, 3), options)
    _growth("worths, 200 labels", wekalr.worths, (2_000, 200, 0), options)
    _growth("effects, 200 labels", wekalr.effects, (2_000, 200, 2), options)
