"""Studies: their definitions, the engine that runs them, and their reports."""
