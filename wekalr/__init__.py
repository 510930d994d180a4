"""Label ranking with the real Weka, from Python.

The public names are listed in __init__.pyi, and imported on first use. So importing the package is
instant and starts no JVM.
"""

import lazy_loader

from wekalr._version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
