"""Reports: tables, verdicts and figures, and the page that holds them."""
