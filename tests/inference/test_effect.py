from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import pytest
from statsmodels.discrete.conditional_models import ConditionalLogit
from support import nan, shared

import wekalr

by_model = partial(wekalr.effects, errors="model")
ROW = np.arange(91)
GAMES = {
    "intercepts": ([], {}),
    "hours+age": (["hours", "age"], {}),
    "own|hours+age": (None, {}),
    "hours+age, top 3 only": (["hours", "age"], {}),
    "hours+age, weight 1+(row-1)%3": (["hours", "age"], {"counts": 1 + ROW % 3}),
    "hours+age, clusters (row-1)//7": (["hours", "age"], {}),
}


def assert_as_in_r(found, name, model, errors="se"):
    expected = pd.read_csv(shared("inference/coefficients.csv")).query(
        "data == @name and model == @model"
    )
    terms = [(*term.replace("(I", "(i").split(":", 1), "(all)")[:2] for term in expected["term"]]
    assert len(terms) == len(found.table)
    np.testing.assert_allclose(
        found.table.loc[terms, ["coef", "se"]], expected[["estimate", errors]], atol=1e-5
    )
    fits = pd.read_csv(shared("inference/log-likelihoods.csv"), index_col=["data", "model"])
    assert found.log_likelihood == pytest.approx(fits.loc[(name, model), "loglik"], abs=1e-5)


@pytest.mark.parametrize("model", GAMES)
def test_the_games_equal_r(model):
    frame = pd.read_csv(shared("inference/game.csv"))
    (features, people) = GAMES[model]
    y = frame.filter(like="ch.").rename(columns=lambda name: name[3:])
    X = frame.iloc[:, 6:] if features is None else frame[features]
    y = y.clip(upper=4) if "top 3" in model else y
    per_label = "own" if features is None else None
    assert_as_in_r(by_model(wekalr.Dataset(X, y, **people), per_label=per_label), "game", model)
    robust = (
        {"weights": people["counts"]}
        if people
        else {"groups": ROW // 7 if "clusters" in model else ROW}
    )
    found = by_model(wekalr.Dataset(X, y, **robust), per_label=per_label)
    assert_as_in_r(found, "game", model, "se_robust")


def test_the_salads_and_the_races_equal_r():
    salad = wekalr.read(shared("inference/salad.csv"), columns="ranks")
    assert_as_in_r(by_model(salad, reference="A"), "salad", "intercepts")
    races = wekalr.read(
        shared("inference/nascar.csv"), labels=87, columns="ranks", unranked="unknown"
    )
    with pytest.warns(wekalr.WekaLRWarning, match=f"never wins: '{races.labels[-4]}'"):
        assert_as_in_r(by_model(races, reference="Austin Cameron"), "nascar", "83 drivers")


def survey(n=150, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"age": rng.normal(4000, 900, n), "town": pd.Categorical(rng.choice(["n", "s", "w"], n))}
    )
    price = rng.normal(size=(n, 4))
    utilities = np.outer(X["age"] / 2000, [1, 0, 0.5, 0]) - price + rng.gumbel(size=(n, 4))
    X[[f"price.{label}" for label in "abcd"]] = price
    return X, (-utilities).argsort().argsort() + 1.0


def test_top_k_and_incomplete_rows_equal_the_conditional_logit_of_their_choices():
    X, y = survey()
    y[:50] = np.minimum(y[:50], 3)
    y[50:100, 1] = nan
    found = by_model(wekalr.Dataset(X, y, list("abcd")), per_label="price")
    own = np.column_stack([np.ones(len(X)), X["age"] / 1000, X["town"] == "s", X["town"] == "w"])
    lines = [
        (
            4 * row + chosen,
            label == chosen,
            *np.kron(own[row], np.eye(4)[label, :3]),
            X.iloc[row, 2 + label],
        )
        for row, ranks in enumerate(y)
        for chosen in np.flatnonzero(ranks < np.nanmax(ranks))
        for label in np.flatnonzero(ranks >= ranks[chosen])
    ]
    lines = np.array(lines, float)
    theirs = ConditionalLogit(lines[:, 1], lines[:, 2:], groups=lines[:, 0]).fit(
        method="newton", disp=0
    )
    units = np.where(found.table.index.get_level_values(0) == "age", 1000, 1)
    np.testing.assert_allclose(found.table["coef"] * units, theirs.params, atol=1e-5)
    np.testing.assert_allclose(found.table["se"] * units, theirs.bse, atol=1e-4)
    np.testing.assert_allclose(found.table["p"], theirs.pvalues, atol=1e-4)
    assert (found.reference, found.reference_levels) == ("d", {"town": "n"})


def test_robust_errors_are_the_sandwich_with_one_persons_share_put_back():
    X, y = survey(2_000)
    robust = wekalr.effects(wekalr.Dataset(X, y, list("abcd")), per_label="price").table
    each_alone = wekalr.Dataset(X, y, list("abcd"), groups=np.arange(2_000))
    sandwich = by_model(each_alone, per_label="price").table
    pd.testing.assert_series_equal(robust["coef"], sandwich["coef"])
    assert (robust["se"] / sandwich["se"]).between(1.0001, 1.002).all()


@pytest.mark.parametrize("n_holders", [1, 2, 5])
def test_a_category_that_few_people_hold_finds_nothing_in_noise(n_holders):
    rng = np.random.default_rng(0)
    who = np.arange(320) // 8
    p_values = []
    X = pd.DataFrame({"rare": 1.0 * (who < n_holders)})
    for _ in range(100):
        utilities = rng.gumbel(size=(40, 4))[who] + rng.gumbel(size=(320, 4))
        data = wekalr.Dataset(X, utilities.argsort().argsort() + 1, groups=who)
        with suppress(wekalr.DataError):  # one person may put a label last every time
            p_values += list(wekalr.effects(data).table.loc["rare", "p"])
    assert len(p_values) > 200 and np.mean(np.array(p_values) < 0.05) < 0.07


def test_what_has_no_estimate_is_named():
    X, y = survey()
    for extra, cause in (
        ({"months": 12 * X["age"]}, "'age', 'months' are constant or collinear"),
        ({"year": 2024.1}, "'year' are constant"),
        ({"fan": 1.0 * (y[:, 0] == 1)}, "'fan' .*separation"),
    ):
        with pytest.raises(wekalr.DataError, match=cause):
            wekalr.effects(wekalr.Dataset(X[["age"]].assign(**extra), y))


def test_rows_with_a_missing_feature_are_counted_aloud():
    X, y = survey()
    whole = wekalr.effects(wekalr.Dataset(X[3:], y[3:]))
    X.loc[:2, "age"] = nan
    with pytest.warns(wekalr.WekaLRWarning, match="3 rows with a missing feature"):
        pd.testing.assert_frame_equal(wekalr.effects(wekalr.Dataset(X, y)).table, whole.table)
