"""Kinds of data on which any method's results have changed, so that only their tasks run again."""

import numpy as np

from wekalr.data.dataset import Dataset
from wekalr.data.features import encode
from wekalr.learners.units import OF_SVM, OF_WEKA, units_for


def revisions_for(data: Dataset, has_deleted_labels: bool, has_svm: bool) -> list[str]:
    """Return what joins the keys of this data's tasks. For plain data that is nothing."""
    revisions = []
    if data.row_info.are_counted:
        revisions.append("a learner gets each person as an example")
    if data.costs is not None and (has_deleted_labels or np.isnan(data.costs).any()):
        revisions.append("labels with blank costs are compared within rows")
    numeric = data.X.select_dtypes(["number", "datetime"])
    features = encode(numeric.replace([np.inf, -np.inf], np.nan)) if data.labels else None
    # Weka's resolution is as coarse as any other learner's, but for the SVM's.
    if features is not None and units_for(features, OF_SVM if has_svm else OF_WEKA) is not None:
        revisions.append("features that a learner cannot resolve are rescaled")
    return revisions
