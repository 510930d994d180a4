"""Estimates with their uncertainty, under the Plackett-Luce model."""
