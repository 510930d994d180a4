"""Label-ranking trees."""
