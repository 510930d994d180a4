"""The studies, the engine that runs them, the result store and the reports."""
