"""How large an input may be. Each limit is far above real files."""

LINE_LENGTH = 1 << 24
LINES = 50_000_000
COLUMNS = 100_000
LABELS = 1_000
UNPACKED_BYTES = 1 << 31
CELLS = 250_000_000
