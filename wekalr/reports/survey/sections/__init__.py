"""The sentences, tables and figures of a survey's page. None of them looks at the data."""
