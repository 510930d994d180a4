"""CSV, TSV, Excel, Parquet and DataFrames."""
