"""Weka's schemes and the SVM as scikit-learn estimators."""
