"""Planning a study's tasks, running them on workers, and storing their results."""
