"""All that guesses what a table means. Formats and layouts never import it."""
