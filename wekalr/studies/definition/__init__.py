"""What a study is: datasets, methods and a protocol, read from TOML."""
