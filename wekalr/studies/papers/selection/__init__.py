"""Sánchez-Maroño and Pérez-Sánchez's study of feature selection."""
