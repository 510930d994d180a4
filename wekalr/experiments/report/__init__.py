"""Reports: tables, verdicts on the papers' conclusions, plots, and the page that holds them."""
