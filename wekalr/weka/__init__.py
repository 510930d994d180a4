"""All that is Weka's: its schemes as estimators, its evaluation and files, and the bridge."""
