"""The text of Weka's options."""

import os
import re
from collections.abc import Sequence

# From a drive's letter to a quote or the next option; or one word with a backslash inside it.
_MAY_BE_PATH = re.compile(
    r"""(?<![^\s"'=])(?:(?P<drive>[A-Za-z]:)\\(?:(?!\\*["']| -).)*|[^\s"'\\]+(?:\\+[^\s"'\\]+)+)"""
)


def with_forward_slashes(options: str) -> str:
    """Turn the backslashes of Windows' paths, which Weka would take for escapes, into slashes."""

    def slashed(match: re.Match[str]) -> str:
        is_path = match["drive"] or os.path.lexists(match[0])
        return re.sub(r"\\+", "/", match[0]) if is_path else match[0]

    return _MAY_BE_PATH.sub(slashed, options)


def joined_options(words: Sequence[str]) -> str:
    """Return the text that Weka splits into just these words."""
    quoted = []
    for word in words:
        escaped = re.sub(r'["\\]', r"\\\g<0>", word)
        quoted.append(word if re.fullmatch(r"[\w.,+-]+", word) else f'"{escaped}"')
    return " ".join(quoted)
