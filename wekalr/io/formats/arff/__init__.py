"""ARFF, XARFF and Fantail's ARFF."""
