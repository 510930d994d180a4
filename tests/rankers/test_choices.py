"""Features of the labels, and labels that are not on offer."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from statsmodels.discrete.conditional_models import ConditionalLogit
from support import cli, nan, quick, shared

import wekalr
from wekalr import LinearRanker
from wekalr.data.dataset import replaced
from wekalr.meta.calibration import first_place_probabilities
from wekalr.registry import catalog
from wekalr.studies.running.digests import data_digest

AS_CHOICES = {"long": "trip,mode,chosen", "columns": "scores", "costs": "drop"}
FLAGS = ["--long", "trip,mode,chosen", "--columns", "scores", "--costs", "drop"]
MODES = ["bus", "car", "train"]


@pytest.fixture
def trips():
    """A long table. Fares go with distance, and a third of the trips have no bus."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"trip": np.repeat(np.arange(300), 3), "mode": MODES * 300})
    table["distance"] = np.repeat(rng.uniform(1, 9, 300), 3).round(1)
    table["fare"] = (table["distance"] * rng.uniform(0.5, 1.5, 900)).round(2)
    table["wifi"] = rng.random(900) < 0.5
    table = table[(table["mode"] != "bus") | (table["trip"] % 3 > 0)]
    utility = (table["mode"] == "bus") - table["fare"] + table["wifi"] + rng.gumbel(size=len(table))
    is_best = utility == utility.groupby(table["trip"]).transform("max")
    return table.assign(chosen=is_best.astype(int)).reset_index(drop=True)


@pytest.fixture
def data(trips):
    return wekalr.read(trips, **AS_CHOICES)


@pytest.mark.slow
def test_the_unpenalised_model_is_statsmodels_and_a_dearer_option_loses_share():
    path = shared("choices/mode-canada.csv")
    data = wekalr.read(path, long="case,alt,choice", columns="scores", costs="drop", ignore="noalt")
    long = pd.read_csv(path)
    modes = pd.get_dummies(long["alt"], dtype=float).drop(columns="train")
    shared_names = ["cost", "ivt", "ovt", "freq"]
    own = [modes.mul(long[name], axis=0).add_prefix(name) for name in ("dist", "income", "urban")]
    design = pd.concat([long[shared_names], modes, *own], axis=1)
    theirs = ConditionalLogit(long["choice"], design, groups=long["case"])
    coefficients = theirs.fit(method="newton", disp=False).params
    strength = np.exp(design @ coefficients)
    shares = (strength / strength.groupby(long["case"]).transform("sum")).groupby(long["alt"]).sum()

    model = LinearRanker(C=np.inf).fit(data)
    expected = coefficients[shared_names].to_dict()
    assert model.shared_coef_ == pytest.approx(expected, rel=1e-3)
    by_effects = wekalr.effects(data).table.xs("(all)", level="label")["coef"].to_dict()
    assert by_effects == pytest.approx(expected, rel=1e-6)
    np.testing.assert_allclose(model.predict_first(data).sum(axis=0), shares[data.labels], 1e-4)
    for fitted in (model, LinearRanker().fit(data)):
        for index, label in enumerate(data.labels):
            dearer = replaced(
                data, X=data.X.assign(**{f"cost.{label}": data.X[f"cost.{label}"] * 1.3})
            )
            change = (fitted.predict_first(dearer) - fitted.predict_first(data))[:, index]
            assert (change[data.available[:, index]] < 0).all()


def test_numbers_and_booleans_for_each_label_get_one_coefficient(data):
    model = LinearRanker(C=np.inf).fit(data)
    by_effects = wekalr.effects(data).table.xs("(all)", level="label")["coef"].to_dict()
    assert model.shared_coef_ == pytest.approx(by_effects, rel=1e-4)
    assert model.shared_coef_ == pytest.approx({"fare": -1, "wifi": 1}, abs=0.5)
    assert list(LinearRanker(per_label="fare").fit(data).shared_coef_) == ["fare"]
    assert LinearRanker(per_label=None).fit(data).shared_coef_ == {}
    with pytest.raises(wekalr.SettingError, match=r"needs the features 'price\.bus'"):
        LinearRanker(per_label="price").fit(data)


def test_an_item_that_an_id_lacks_is_not_on_offer_unless_it_lost(trips, data):
    has_bus = np.arange(300) % 3 > 0
    np.testing.assert_array_equal(data.available, np.column_stack([has_bus, np.ones((300, 2))]))
    assert np.isnan(data.y[~has_bus, 0]).all()
    lost = wekalr.read(trips, **AS_CHOICES, unranked="last", keep="distance")
    assert lost.available is None and (lost.y[~has_bus, 0] == 3).all()
    assert data_digest(data) != data_digest(wekalr.Dataset(data.X, data.y, data.labels))


@pytest.mark.parametrize("method", catalog.METHODS)
def test_every_ranker_puts_it_last_with_no_chance(data, method):
    ranker = quick(catalog.METHODS[method].estimator_class())
    absent = ~data.available
    assert (
        wekalr.evaluate(ranker, data, folds=2, metrics="kendall").predictions[0][absent] == 3
    ).all()
    selected = make_pipeline(wekalr.RankingSelector(), ranker)
    for model in (ranker.fit(data), wekalr.Calibrated(selected, folds=2).fit(data)):
        ranks = model.predict(data)
        assert (ranks[absent] == 3).all()
        np.testing.assert_array_equal(
            ranks[:, 1] < ranks[:, 2], np.less(*model.predict(data.X).T[1:])
        )
        if hasattr(model, "predict_pairwise"):
            assert not model.predict_pairwise(data)[absent].any()
            chances = first_place_probabilities(model, data)
            assert not chances[absent].any() and np.allclose(chances.sum(axis=1), 1)
    assert not model.predict_set(data, 0.999)[absent].any()


@pytest.mark.parametrize("name", ["a.csv", "a.xarff", "a.arff", "a.parquet", "a.xlsx", "a.xrff"])
def test_the_offer_survives_conversion(data, tmp_path, name):
    wekalr.write(data, tmp_path / name)
    back = wekalr.read(tmp_path / name)
    np.testing.assert_array_equal(back.available, data.available)
    assert list(back.X) == list(data.X)
    as_last = wekalr.read(tmp_path / name, unranked="last")
    np.testing.assert_array_equal(as_last.y, data.y)
    np.testing.assert_array_equal(back.take([3, 1]).available, data.available[[3, 1]])


def test_a_format_that_cannot_hold_the_offer_says_so(data, tmp_path):
    with pytest.raises(wekalr.DataError, match="on offer"):
        wekalr.write(data, tmp_path / "a.toi")


def test_the_offer_is_matched_by_name_also_with_no_rankings(trips, data):
    model = wekalr.Consensus().fit(data)
    assert model.predict(data.X[:1])[0, 0] == 1
    offer = pd.DataFrame({"train": [True], "car": [True], "bus": [False]})
    assert model.predict(wekalr.Dataset(data.X[:1], available=offer))[0, 0] == 3
    no_bus = wekalr.read(trips[trips["trip"] % 3 == 0], **AS_CHOICES, keep="distance")
    training = wekalr.read(trips[trips["trip"] % 3 > 0], **AS_CHOICES, keep="distance")
    assert (
        wekalr.evaluate(wekalr.Consensus(), training, test=no_bus, metrics="kendall").predictions[
            ..., 0
        ]
        == 3
    ).all()


@pytest.mark.parametrize(
    ("available", "cause"),
    [
        ([[1, 0]], "row 0 gives it one"),
        ([[0, 0]], "has none"),
        ([[1, nan]], "True or False"),
        ([[1, 1, 1]], "3 different"),
    ],
)
def test_an_offer_that_cannot_be_is_refused(available, cause):
    with pytest.raises(wekalr.DataError, match=cause):
        wekalr.Dataset([[0]], [[1, 2]], available=available)


@pytest.mark.parametrize("method", ["linear", "rpc"])
def test_predict_leaves_it_out_and_prints_the_shares(trips, data, tmp_path, method):
    def predicted(table, *flags):
        table.drop(columns="chosen").to_csv(tmp_path / "new.csv", index=False)
        outputs = ["-o", tmp_path / "out.csv", "--first", tmp_path / "first.csv"]
        ran = cli("predict", tmp_path / "m.wekalr", tmp_path / "new.csv", *FLAGS, *outputs, *flags)
        assert ran.status == 0 and "uncalibrated" not in ran.err, ran.err
        shares = [float(line.split()[1].rstrip("%")) / 100 for line in ran.out.splitlines()[1:]]
        chances = pd.read_csv(tmp_path / "first.csv").iloc[:, 1:].to_numpy()
        return wekalr.read(tmp_path / "out.csv").y, chances, shares

    trips.to_csv(tmp_path / "trips.csv", index=False)
    trained = cli(
        "train", tmp_path / "trips.csv", *FLAGS, "--method", method, "-o", tmp_path / "m.wekalr"
    )
    assert trained.status == 0, trained.err
    ranks, chances, shares = predicted(trips)
    np.testing.assert_array_equal(~np.isnan(ranks), data.available)
    np.testing.assert_array_equal(chances > 0, data.available)
    np.testing.assert_allclose(shares, chances.mean(axis=0), atol=6e-4)
    if method == "linear":
        np.testing.assert_allclose(chances, LinearRanker().fit(data).predict_first(data))
    _, chances, shares = predicted(trips.assign(w=trips["trip"] % 3), "--weights", "w")
    np.testing.assert_allclose(shares, np.average(chances, 0, np.arange(300) % 3), atol=6e-4)
    assert predicted(trips[trips["mode"] != "bus"].assign(fare=2.5))[2][0] == 0


def test_the_report_gives_such_a_feature_one_effect(trips, tmp_path):
    trips.to_csv(tmp_path / "trips.csv", index=False)
    assert cli("report", tmp_path / "trips.csv", *FLAGS, "-o", tmp_path / "a.html").status == 0
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "ranks lower where it has more of “fare”" in page
    assert "ranks higher where it has more of “wifi”" in page


@pytest.fixture
def conjoint():
    """A long table of products with a brand and a price, of which some tasks show only two."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"trip": np.repeat(np.arange(300), 3), "mode": list("ABC") * 300})
    table["brand"] = rng.choice(["acme", "best", "cheap"], 900)
    table["price"] = rng.integers(1, 5, 900)
    table = table[(table["mode"] != "A") | (table["trip"] % 4 > 0)]
    liking = table["brand"].map({"acme": 0, "best": 1.5, "cheap": -1}) - 0.5 * table["price"]
    utility = liking + rng.gumbel(size=len(table))
    is_best = utility == utility.groupby(table["trip"]).transform("max")
    return table.assign(chosen=is_best.astype(int)).reset_index(drop=True)


def by_statsmodels(table, columns):
    design = pd.get_dummies(table[["mode", *columns]], prefix_sep=" = ", drop_first=True)
    model = ConditionalLogit(table["chosen"], design.astype(float), groups=table["trip"])
    coefficients = model.fit(method="newton", disp=False).params
    return coefficients.drop(["mode = B", "mode = C"]).to_dict()


def shared_effects(found):
    return found.table.xs("(all)", level="label")["coef"].to_dict()


def test_a_nominal_feature_of_the_labels_has_one_coefficient_for_each_value(conjoint):
    data = wekalr.read(conjoint, **AS_CHOICES)
    expected = by_statsmodels(conjoint, ["brand", "price"])
    found = wekalr.effects(data)
    assert shared_effects(found) == pytest.approx(expected, rel=1e-6)
    assert found.reference_levels == {"brand": "acme"}

    model = LinearRanker(C=np.inf).fit(data)
    coefficients = pd.Series(model.shared_coef_)
    assert coefficients["price"] == pytest.approx(expected["price"], rel=1e-3)
    for value in ("brand = best", "brand = cheap"):
        lead = coefficients[value] - coefficients["brand = acme"]
        assert lead == pytest.approx(expected[value], rel=1e-3)
    assert "brand.A" not in model.describe() and "brand = best" in model.describe()

    # A new brand changes a label's odds against any other by the two brands' difference.
    odds = []
    for brand in ("acme", "best"):
        chances = model.predict_first(data.X.assign(**{"brand.B": brand}))
        odds.append(chances[:, 1] / chances[:, 2])
    np.testing.assert_allclose(np.log(odds[1] / odds[0]), expected["brand = best"], rtol=1e-3)


def test_the_columns_of_such_a_feature_may_have_different_values(conjoint):
    conjoint.loc[(conjoint["mode"] == "A") & (conjoint["brand"] == "best"), "brand"] = "acme"
    data = wekalr.read(conjoint, **AS_CHOICES)
    narrow = data.X["brand.A"].cat.remove_unused_categories()
    backwards = data.X["brand.C"].cat.reorder_categories(["cheap", "best", "acme"])
    uneven = replaced(data, X=data.X.assign(**{"brand.A": narrow, "brand.C": backwards}))
    expected = by_statsmodels(conjoint, ["brand", "price"])
    assert shared_effects(wekalr.effects(uneven)) == pytest.approx(expected, rel=1e-6)
    chances = [LinearRanker().fit(each).predict_first(each) for each in (data, uneven)]
    np.testing.assert_allclose(*chances, atol=1e-6)


def test_values_that_the_labels_never_exchange_are_not_compared(conjoint):
    conjoint["seat"] = np.where(conjoint["price"] % 2, "aisle", "window")
    conjoint.loc[conjoint["mode"] == "A", "seat"] = "standing"
    conjoint["kind"] = conjoint["mode"].map({"A": "old", "B": "new", "C": "new"})
    found = wekalr.effects(wekalr.read(conjoint, **AS_CHOICES))
    conjoint["seat"] = conjoint["seat"].replace("standing", "aisle")
    expected = by_statsmodels(conjoint, ["brand", "price", "seat"])
    assert shared_effects(found) == pytest.approx(expected, rel=1e-6)
    assert found.reference_levels == {"brand": "acme", "seat": "aisle"}


def test_a_blank_value_of_a_label_on_offer_leaves_the_row_out(conjoint):
    conjoint.loc[(conjoint["trip"] < 9) & (conjoint["mode"] == "B"), "brand"] = None
    with pytest.warns(wekalr.WekaLRWarning, match="9 rows with a missing feature"):
        found = wekalr.effects(wekalr.read(conjoint, **AS_CHOICES))
    expected = by_statsmodels(conjoint[conjoint["trip"] >= 9], ["brand", "price"])
    assert shared_effects(found) == pytest.approx(expected, rel=1e-6)


def test_the_report_takes_a_brand_for_the_items_and_not_for_the_peoples(conjoint, tmp_path):
    conjoint.to_csv(tmp_path / "tasks.csv", index=False)
    assert cli("report", tmp_path / "tasks.csv", *FLAGS, "-o", tmp_path / "a.html").status == 0
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "ranks higher where its “brand” is “best”, rather than “acme”" in page
    assert "ranks lower where its “brand” is “cheap”, rather than “acme”" in page
    assert "Who differs" not in page


def test_the_report_says_what_its_model_of_the_items_leaves_out(conjoint, tmp_path):
    conjoint.loc[conjoint.index[conjoint["chosen"] == 0][-2:], "brand"] = "rare"
    conjoint.loc[(conjoint["trip"] < 9) & (conjoint["mode"] == "B"), "price"] = None
    conjoint["size"] = conjoint["mode"].map({"A": 1, "B": 2, "C": 4})
    conjoint.to_csv(tmp_path / "tasks.csv", index=False)
    assert cli("report", tmp_path / "tasks.csv", *FLAGS, "-o", tmp_path / "a.html").status == 0
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "ranks lower where it has more of “price”" in page
    assert "only be fitted without “brand.A”, “brand.B”, “brand.C”, “size.A”" in page
    assert "leaves out 9 answers with a blank" in page
