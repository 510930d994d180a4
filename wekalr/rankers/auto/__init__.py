"""AutoRanker, its members and its menu."""
