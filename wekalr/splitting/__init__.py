"""The one way to split rows into training and test, and the one loop that runs the splits."""
