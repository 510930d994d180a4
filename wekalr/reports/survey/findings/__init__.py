"""All that a survey's page says, as numbers."""
