"""The versions of a stored format, and the steps from each to the next."""

from collections.abc import Callable
from typing import Any

from wekalr._utils.types import PathLike
from wekalr.errors import FormatError, shown

Document = dict[str, Any]


class FormatHistory:
    """The first step turns a document of version 1 into one of version 2, and so on."""

    def __init__(self, *steps: Callable[[Document], Document]) -> None:
        self._steps = steps
        self.current = len(steps) + 1

    def stamped(self, document: Document) -> Document:
        return {"format_version": self.current, **document}

    def upgraded(self, document: Document, path: PathLike, line: int | None = None) -> Document:
        """Return the document in the current version's form.

        Its `format_version` stays as written.
        """
        version = document.get("format_version")
        if not isinstance(version, int) or version < 1:
            raise FormatError(f"is damaged: its format version is {shown(version)}", path, line)
        if version > self.current:
            raise FormatError(
                f"has format version {version}, and this wekalr reads up to {self.current}; "
                "upgrade to a later wekalr",
                path,
                line,
            )
        for step in self._steps[version - 1 :]:
            document = step(document)
        return document
