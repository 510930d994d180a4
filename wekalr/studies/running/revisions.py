"""Kinds of data on which a method's results have changed, so that only their tasks run again."""

from collections.abc import Container

import numpy as np

from wekalr.data.dataset import Dataset, is_sparse
from wekalr.data.features import encode, schema_of
from wekalr.data.per_label import per_label_features
from wekalr.data.sparse import dense_frame
from wekalr.learners.units import SVM_RESOLUTION, WEKA_RESOLUTION, units_for
from wekalr.rankings.encodings import has_ties_above_last

# The stored names of the classes that some revisions affect alone.
CLASSES_WITH_REVISIONS = ("SVM", "LinearRanker", "AutoRanker")


def revisions_for(data: Dataset, has_deleted_labels: bool, classes: Container[str]) -> list[str]:
    """Return what joins the keys of this data's tasks, for a method that has those `classes`.

    For plain data that is nothing.
    """
    revisions = []
    if data.row_info.are_counted:
        revisions.append("a learner gets each person as an example")
    if data.costs is not None and (has_deleted_labels or np.isnan(data.costs).any()):
        revisions.append("labels with blank costs are compared within rows")
    if not data.labels and is_sparse(data):
        revisions.append("Weka gets sparse rows as they are")
    if data.labels:
        revisions += _for_rankers(data, classes)
    return revisions


def _for_rankers(data: Dataset, classes: Container[str]) -> list[str]:
    revisions = []
    numeric = dense_frame(data.X).select_dtypes(["number", "datetime"])
    features = encode(numeric.replace([np.inf, -np.inf], np.nan))
    # Weka's resolution is as coarse as any other learner's, but for the SVM's.
    resolution = SVM_RESOLUTION if "SVM" in classes else WEKA_RESOLUTION
    if units_for(features, resolution) is not None:
        revisions.append("features that a learner cannot resolve are rescaled")
    if "AutoRanker" in classes and data.costs is not None:
        revisions.append("AutoRanker estimates each label's cost")
    if "LinearRanker" in classes and has_ties_above_last(data.rankings):
        revisions.append("ties have their exact likelihood")
    if "LinearRanker" in classes and per_label_features(schema_of(data.X), data.labels):
        revisions.append("a feature with a column for each label has one coefficient")
    return revisions
