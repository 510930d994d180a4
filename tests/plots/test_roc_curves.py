import numpy as np
import pytest
from sklearn.metrics import auc

import wekalr


@pytest.mark.parametrize("how", [{}, {"split": 0.5}, {"sample_weight": np.arange(240) % 3}])
def test_the_area_under_each_curve_is_wekas(favourite, how):
    X, y, _ = favourite
    result = wekalr.weka_evaluate(wekalr.J48(), X, y.mask(y.index % 9 == 0), **how)
    figure = wekalr.plots.roc(result)
    areas = [auc(*line.get_data()) for line in figure.axes[0].lines[:-1]]
    assert areas == pytest.approx(result.per_class["roc_area"].tolist())
    names = [text.get_text() for text in figure.legends[0].get_texts()]
    assert names == [f"{name} (area {x:.3f})" for name, x in result.per_class["roc_area"].items()]


def test_a_regressor_has_no_curve(utility):
    result = wekalr.weka_evaluate(wekalr.WekaRegressor(), utility.X, utility.y[:, 0])
    with pytest.raises(wekalr.SettingError, match="classifier"):
        wekalr.plots.roc(result)
