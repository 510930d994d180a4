"""How results look in a notebook."""

import html

import pandas as pd


def as_html(table: pd.DataFrame, caption: str, decimals: int | None = 3) -> str:
    """Return a small table as HTML. Users' text is taken neither for HTML nor for mathematics."""
    numbers = None if decimals is None else f"{{:.{decimals}f}}".format
    shown = table.to_html(max_rows=40, max_cols=16, na_rep="", float_format=numbers, border=0)
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(caption)}</p>{shown}</div>'
