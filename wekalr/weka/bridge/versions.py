"""The versions behind a result."""

import sklearn

from wekalr._version import __version__
from wekalr.weka.bridge import installation, jvm


def versions() -> dict[str, str | None]:
    return {
        "wekalr": __version__,
        "weka": jvm.running_weka_version() or installation.weka_version(),
        "java": jvm.running_version(),
    }


def library_versions() -> dict[str, str]:
    """Return the versions that are known without starting Java."""
    return {
        "wekalr": __version__,
        "weka": installation.weka_version(),
        "scikit-learn": sklearn.__version__,
    }
