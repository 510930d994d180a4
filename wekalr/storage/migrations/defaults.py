"""Parameters whose default has changed, by the stored name of their class.

A model file that lacks such a parameter, and a study key that does not mention it, mean the former
value. None of them makes a difference on complete rankings, or to a ranker that predicts ties.
"""

from typing import Any

FORMER_DEFAULTS: dict[str, dict[str, Any]] = {
    "LR2MC": {"incomplete": "skip"},
    "Consensus": {"aggregation": "borda"},
}
