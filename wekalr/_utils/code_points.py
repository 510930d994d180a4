"""Spelling out characters that cannot be shown."""


def code_points(text: str) -> str:
    """Return a stand-in for characters that a font lacks, which still tells them apart."""
    return f"({' '.join(f'U+{ord(character):04X}' for character in text)})"
