"""Rankers that sum up the rankings of a row's nearest neighbours."""
