"""Model files: a zip of a JSON description, Weka models, arrays and skops data. No pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
import sklearn

from wekalr._utils.files import atomic_file
from wekalr._utils.types import PathLike
from wekalr.base import Estimator, Ranker, Selector, steps_of
from wekalr.data.dataset import check_label_names, default_features
from wekalr.data.features import Feature, Schema
from wekalr.errors import DataError, FormatError, JavaError, SettingError, warn
from wekalr.io import limits
from wekalr.io.replacing import MODEL, check_replaceable
from wekalr.meta.calibration import uncalibrated
from wekalr.rankers.inputs import parts_of
from wekalr.storage import sklearn_models
from wekalr.storage.checks.inner_models import check_steps
from wekalr.storage.checks.requirements import Damaged
from wekalr.storage.decoder import Decoder
from wekalr.storage.encoder import SKOPS_ENTRY, Encoder
from wekalr.storage.migrations.history import FormatHistory
from wekalr.storage.paths import forget_paths
from wekalr.weka.bridge import jvm, serialisation
from wekalr.weka.bridge.versions import versions
from wekalr.weka.estimators import WekaModel

# Version 2 may hold flat trees. A file of version 1 has Weka's objects there, which still predict.
HISTORY = FormatHistory(lambda document: document)
MANIFEST = "manifest.json"
_MAX_UNPACKED_BYTES = 16 * limits.UNPACKED_BYTES
_UNSAFE = "cannot save a model that could not be loaded safely"


class _Manifest(msgspec.Struct):
    versions: dict[str, str | None]
    labels: list[str]
    schemas: list[Any]
    model: dict[str, Any]


def fitted_last_step(model: Any) -> Estimator:
    last = steps_of(model)[-1]
    if not isinstance(last, Estimator):
        raise SettingError(
            "expected one of wekalr's estimators, or a Pipeline that ends in one; got "
            f"{type(last).__name__}"
        )
    last._check_fitted()
    return last


def input_schema(model: Any) -> Schema:
    """Return the columns that a fitted model needs.

    Those that a selector drops are not among them.
    """
    is_named = isinstance(model, Estimator) and model._fitted_schema.named
    steps = steps_of(
        uncalibrated(model) if is_named and _selects_first(uncalibrated(model)) else model
    )
    first = next((step for step in steps if not isinstance(step, Selector)), steps[-1])
    if isinstance(steps[0], Estimator):
        uses_names = isinstance(first, Estimator) and steps[0]._fitted_schema.named
        return (first if uses_names else steps[0])._fitted_schema
    names = getattr(steps[0], "feature_names_in_", None)
    listed = default_features(getattr(steps[0], "n_features_in_", 0)) if names is None else names
    return Schema(tuple(Feature(str(name)) for name in listed), named=names is not None)


def _selects_first(model: Any) -> bool:
    return isinstance(steps_of(model)[0], Selector)


def check_storable(model: Any) -> None:
    """Refuse, before training, a model whose settings alone would keep it from being loaded."""
    encoder = Encoder()
    try:
        encoder.document(model)
        if SKOPS_ENTRY in encoder.blobs:
            sklearn_models.loads(encoder.blobs[SKOPS_ENTRY])
        for part in parts_of(model):
            if isinstance(part, WekaModel):
                serialisation.check_allowed(part._as_scheme().create())
    except DataError as error:
        raise DataError(f"{_UNSAFE}: {error}") from error


def save_model(
    model: Any, path: PathLike, *, labels: Sequence[str] | None = None, force: bool = False
) -> None:
    """Write a fitted model to a file that is safe to load.

    It holds no ids, and training rows only if the model predicts from them, as neighbours, support
    vector machines, RankingForest and some members of AutoRanker do.

    Parameters
    ----------
    model : estimator
        One of wekalr's rankers or Weka estimators, or a Pipeline that ends in one.
    path : path
        By convention it ends in .wekalr.
    labels : list of str, optional
        The label names, such as ``data.labels``, for `wekalr predict` to write. By default the
        ranker's `labels_`, which are L1, L2, … if it was fitted on an array of ranks.
    force : bool
        Replace even a file that is not a model.

    Raises
    ------
    DataError
        If `load_model` would refuse the file. Nothing is then written.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> wekalr.save_model(wekalr.LRT().fit(data), "commute.wekalr")
    >>> wekalr.load_model("commute.wekalr").predict(data.X[:1])
    array([[4., 3., 2., 1.]])
    """
    last = fitted_last_step(model)
    check_replaceable(path, MODEL, force=force)
    names = last.labels_ if isinstance(last, Ranker) else []
    if labels is not None:
        names = check_label_names(labels, len(names))
    encoder = Encoder()
    try:
        document = encoder.document(model)
        manifest = {
            "format_version": HISTORY.current,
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
        raise DataError(f"{_UNSAFE}: {cause}") from error


def load_model(path: PathLike) -> Any:
    """Read a model that `save_model` or `wekalr train` wrote. No code from the file is run.

    Parameters
    ----------
    path : path
        The model file.

    Returns
    -------
    estimator
        Fitted. A ranker's `labels_` holds the label names.

    Raises
    ------
    FormatError
        If the file is damaged, is from a later format, or holds a type off the allow-list.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> wekalr.save_model(wekalr.LRT().fit(data), "commute.wekalr")
    >>> wekalr.load_model("commute.wekalr").labels_
    ['walk', 'bike', 'bus', 'car']
    """
    try:
        with _opened(path) as archive:
            return _load(archive, path)
    except FormatError:
        raise
    except Damaged as error:
        cause = f"is not a wekalr model file, or is damaged or truncated ({error})"
        raise FormatError(cause, path) from error
    except DataError as error:
        raise FormatError(str(error), path) from error


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError),
        *(KeyError, ValueError, RuntimeError),  # an entry that is absent, misnamed or encrypted
    ) as error:
        raise Damaged(str(error)) from error


def _opened(path: PathLike) -> zipfile.ZipFile:
    try:
        Path(path).open("rb").close()
    except OSError as error:
        raise FormatError(f"cannot be read: {error.strerror}", path) from error
    with _unzipping():
        return zipfile.ZipFile(path)


def _load(archive: zipfile.ZipFile, path: PathLike) -> Any:
    def read(name: str) -> bytes:
        with _unzipping():
            return archive.read(name)

    if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
        raise FormatError(f"unpacks past the limit of {_MAX_UNPACKED_BYTES:,} bytes", path)
    manifest = _manifest(read(MANIFEST), path)
    learners = []
    if SKOPS_ENTRY in archive.namelist():
        learners = _load_learners(read(SKOPS_ENTRY), manifest.versions.get("scikit-learn"))
    if any(name.endswith(".model") for name in archive.namelist()):
        jvm.start()  # a missing Java is no fault of the file
    try:
        model = Decoder(read, learners).estimator(manifest.schemas, manifest.model)
        forget_paths(model)
    except SettingError as error:
        raise Damaged(str(error)) from error
    except RecursionError as error:
        raise Damaged("it is nested too deeply") from error
    except JavaError as error:
        cause = f"{error} (it was made with Weka {manifest.versions.get('weka')})"
        raise FormatError(cause, path) from error
    last = next(reversed(steps_of(model)), None)
    if not isinstance(last, Estimator) or not last.__sklearn_is_fitted__():
        raise Damaged("it holds no fitted model")
    check_steps(model, "its Pipeline")
    if isinstance(last, Ranker):
        last.labels_ = check_label_names(manifest.labels, len(last.labels_))
    return model


def _manifest(content: bytes, path: PathLike) -> _Manifest:
    try:
        # Not msgspec's parser, which refuses the NaN that a fitted state may hold.
        document = msgspec.convert(json.loads(content), dict)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Damaged(str(error)) from error
    document = HISTORY.upgraded(document, path)
    try:
        return msgspec.convert(document, _Manifest)
    except msgspec.ValidationError as error:
        raise Damaged(str(error)) from error


def _load_learners(content: bytes, made_with: str | None) -> list[Any]:
    advice = (
        f"the model was made with scikit-learn {made_with}, and this is {sklearn.__version__}; "
        f"install scikit-learn=={made_with}"
    )
    try:
        learners = sklearn_models.loads(content)
    except Exception as error:  # another version's classes may fail in any way
        hint = "" if made_with == sklearn.__version__ else f"; {advice}"
        raise DataError(f"{error}{hint}") from error
    if made_with != sklearn.__version__:
        warn(f"{advice} to be sure of the same predictions")
    return learners
