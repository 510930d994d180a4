"""Pages and tables for people to read: the parts that studies share, and the survey report."""
