"""Model files: a zip of a JSON description, Weka models, arrays and skops data. No pickle."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import sklearn
from sklearn.pipeline import Pipeline

from wekalr._files import atomic_file, atomic_folder
from wekalr._types import PathLike
from wekalr.bridge import jvm
from wekalr.data import limits
from wekalr.data.dataset import check_label_names
from wekalr.data.features import Feature, Schema
from wekalr.errors import DataError, FormatError, JavaError, SettingError, warn
from wekalr.learners.base import Estimator, Selector
from wekalr.learners.weka import WekaModel
from wekalr.rankers.base import Ranker
from wekalr.rankers.evaluation import versions
from wekalr.rankers.reduction import Reduction
from wekalr.storage import foreign
from wekalr.storage.codec import SKOPS_ENTRY, Decoder, Encoder

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_MAX_UNPACKED_BYTES = 16 * limits.UNPACKED_BYTES


def steps_of(model: Any) -> list[Any]:
    if not isinstance(model, Pipeline):
        return [model]
    return [inner for _, step in model.steps if hasattr(step, "fit") for inner in steps_of(step)]


def _fitted_last_step(model: Any) -> Estimator:
    last = steps_of(model)[-1]
    if not isinstance(last, Estimator):
        raise SettingError(
            "expected one of wekalr's estimators, or a Pipeline that ends in one; got "
            f"{type(last).__name__}"
        )
    last._check_fitted()
    return last


def input_schema(model: Any) -> Schema:
    """The columns that a fitted model needs. Those that a selector drops are not among them."""
    steps = steps_of(model)
    first = next((step for step in steps if not isinstance(step, Selector)), steps[-1])
    if isinstance(steps[0], Estimator):
        uses_names = isinstance(first, Estimator) and steps[0]._schema.named
        return (first if uses_names else steps[0])._schema
    names = getattr(steps[0], "feature_names_in_", None)
    listed = (
        [f"A{at + 1}" for at in range(getattr(steps[0], "n_features_in_", 0))]
        if names is None
        else names
    )
    return Schema(tuple(Feature(str(name)) for name in listed), named=names is not None)


def save_model(model: Any, path: PathLike, *, labels: Sequence[str] | None = None) -> None:
    """Write a fitted model to a file that is safe to load.

    Parameters
    ----------
    model : estimator
        One of wekalr's rankers or Weka estimators, or a Pipeline that ends in one.
    path : path
        By convention it ends in .wekalr.
    labels : list of str, optional
        The label names, such as ``data.labels``, for `wekalr predict` to write. By default the
        ranker's `labels_`, which are L1, L2, … if it was fitted on an array of ranks.

    Raises
    ------
    DataError
        If `load_model` would refuse the file. Nothing is then written.
    """
    last = _fitted_last_step(model)
    names = last.labels_ if isinstance(last, Ranker) else []
    if labels is not None:
        names = check_label_names(labels, len(names))
    encoder = Encoder()
    try:
        document = encoder.document(model)
        manifest = {
            "format_version": FORMAT_VERSION,
            "versions": versions() | {"scikit-learn": sklearn.__version__},
            "labels": names,
            "features": [asdict(feature) for feature in input_schema(model).features],
            **document,
        }
        with atomic_file(path) as draft:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(MANIFEST, json.dumps(manifest))
                while encoder.blobs:
                    archive.writestr(*encoder.blobs.popitem())
            load_model(draft)
    except DataError as error:
        cause = error.cause if isinstance(error, FormatError) else error
        raise DataError(f"cannot save a model that could not be loaded safely: {cause}") from error


def load_model(path: PathLike) -> Any:
    """Read a model that `save_model` or `wekalr train` wrote. No code from the file is run.

    Parameters
    ----------
    path : path

    Returns
    -------
    estimator
        Fitted. A ranker's `labels_` holds the label names.

    Raises
    ------
    FormatError
        If the file is damaged, is from a later format, or holds a type off the allow-list.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise FormatError(f"unpacks past the limit of {_MAX_UNPACKED_BYTES:,} bytes", path)
            return _load(archive, path)
    except FormatError:
        raise
    except DataError as error:
        raise FormatError(str(error), path) from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise FormatError(f"cannot be read: {error.strerror}", path) from error
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(LookupError, ValueError, TypeError, AttributeError),
    ) as error:
        cause = f"is not a wekalr model file, or is damaged or truncated ({error})"
        raise FormatError(cause, path) from error


def _load(archive: zipfile.ZipFile, path: PathLike) -> Any:
    manifest = json.loads(archive.read(MANIFEST))
    made_by = manifest.get("versions", {})
    if manifest["format_version"] != FORMAT_VERSION:
        raise FormatError(
            f"has format version {manifest['format_version']}, and this wekalr reads up to "
            f"{FORMAT_VERSION}; upgrade to a later wekalr",
            path,
        )
    learners = []
    if SKOPS_ENTRY in archive.namelist():
        learners = _load_learners(archive.read(SKOPS_ENTRY), made_by["scikit-learn"])
    if any(name.endswith(".model") for name in archive.namelist()):
        jvm.start()  # a missing Java is no fault of the file
    try:
        model = Decoder(archive.read, learners).estimator(manifest)
    except JavaError as error:
        raise FormatError(f"{error} (it was made with Weka {made_by['weka']})", path) from error
    last = _fitted_last_step(model)
    if isinstance(last, Ranker):
        last.labels_ = check_label_names(manifest["labels"], len(last.labels_))
    return model


def _load_learners(content: bytes, made_with: str) -> list[Any]:
    advice = (
        f"the model was made with scikit-learn {made_with}, and this is {sklearn.__version__}; "
        f"install scikit-learn=={made_with}"
    )
    try:
        learners = foreign.loads(content)
    except Exception as error:  # another version's classes may fail in any way
        hint = "" if made_with == sklearn.__version__ else f"; {advice}"
        raise DataError(f"{error}{hint}") from error
    if made_with != sklearn.__version__:
        warn(f"{advice} to be sure of the same predictions")
    return learners


def export_models(model: Any, folder: PathLike) -> None:
    """Write each subset's model as a .model file that Weka opens.

    The files are numbered as `wekalr decompose` numbers its subsets, and models.json lists each
    subset's labels and classes. A subset with nothing to learn has no file.

    Parameters
    ----------
    model : LR2MC or RPC
        Fitted with a Weka learner; or a Pipeline that ends in one.
    folder : path
        New or empty.
    """
    ranker = _fitted_last_step(model)
    if not isinstance(ranker, Reduction):
        raise SettingError(f"{type(ranker).__name__} has no subset models to export")
    entries = []
    with atomic_folder(folder) as draft:
        for number, (subset, fitted) in enumerate(
            zip(ranker.subsets_, ranker.models_, strict=True)
        ):
            name = None
            if fitted is not None and fitted.estimator is not None:
                if not isinstance(fitted.estimator, WekaModel):
                    raise SettingError("only the models of a Weka learner can be exported")
                name = f"{number:05d}.model"
                fitted.estimator.export(draft / name)
            classes = [] if fitted is None else fitted.orderings.tolist()
            entries.append({"file": name, "labels": subset, "classes": classes})
        index = {"format_version": FORMAT_VERSION, "labels": ranker.labels_, "subsets": entries}
        Path(draft, "models.json").write_text(json.dumps(index, indent=1) + "\n", "utf-8")
