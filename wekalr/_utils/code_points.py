def code_points(text: str) -> str:
    """A stand-in for characters that a font lacks, which still tells them apart."""
    return f"({' '.join(f'U+{ord(character):04X}' for character in text)})"
