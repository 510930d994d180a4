"""A reduction's subset models as files that plain Weka opens."""

import json
from pathlib import Path
from typing import Any

from wekalr._utils.files import atomic_folder
from wekalr._utils.types import PathLike
from wekalr.errors import SettingError, listed, warn
from wekalr.meta.calibration import uncalibrated
from wekalr.rankers.reduction.base import Reduction
from wekalr.storage.model_file import fitted_last_step
from wekalr.weka.estimators import WekaModel

_INDEX_VERSION = 1


def exportable(ranker: Any) -> Reduction:
    """Refuse a ranker, fitted or not, whose models Weka could not open."""
    if not isinstance(ranker, Reduction):
        raise SettingError(f"{type(ranker).__name__} has no subset models to export")
    if not isinstance(ranker._learner, WekaModel):
        raise SettingError("only the models of a Weka learner can be exported")
    return ranker


def export_models(model: Any, folder: PathLike) -> None:
    """Write each subset's model as a .model file that Weka opens.

    The files are numbered as `wekalr decompose` numbers its subsets, and models.json lists each
    subset's labels and classes; a tie is a list within its class. A subset with nothing to learn
    has no file.

    Parameters
    ----------
    model : LR2MC or RPC
        Fitted with a Weka learner; or a Pipeline that ends in one, or a `Calibrated` round one.
    folder : path
        A folder that is new or empty.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> wekalr.export_models(wekalr.RPC().fit(data), "models")
    >>> from pathlib import Path
    >>> len(list(Path("models").glob("*.model")))  # one for each pair of four labels
    6
    """
    ranker = exportable(fitted_last_step(uncalibrated(model)))
    entries = []
    with atomic_folder(folder) as draft:
        for number, (subset, fitted) in enumerate(
            zip(ranker.subsets_, ranker.models_, strict=True)
        ):
            name = None
            if fitted is not None and fitted.estimator is not None:
                name = f"{number:05d}.model"
                # Not the estimator's `export`: in the files of `decompose`, dates are numbers.
                (draft / name).write_bytes(fitted.estimator._bridge_model.to_bytes())
            orderings = [] if fitted is None else fitted.orderings.tolist()
            classes = [each if each[-1] >= 0 else [list(subset)] for each in orderings]
            entries.append({"file": name, "labels": subset, "classes": classes})
        index = {"format_version": _INDEX_VERSION, "labels": ranker.labels_, "subsets": entries}
        if ranker._rescaled:
            index["rescaled"] = {
                name: {"origin": origin, "factor": factor}
                for name, (origin, factor) in ranker._rescaled.items()
            }
            warn(
                f"the models take {listed(ranker._rescaled)} rescaled, as (value - origin) * "
                "factor; models.json has the numbers"
            )
        Path(draft, "models.json").write_text(json.dumps(index, indent=1) + "\n", "utf-8")
