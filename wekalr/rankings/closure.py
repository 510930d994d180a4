"""The transitive closure of partial orders, compiled."""

import numpy as np

from wekalr._utils.batches import interruptible_batches
from wekalr._utils.jit import jit
from wekalr._utils.types import Array


def transitive_closure(preferences: Array) -> Array:
    """Return (n, m, m) preferences with every pair that follows from them."""
    n_rows, m = preferences.shape[:2]
    bits = np.zeros((n_rows, m, 8 * ((m + 63) // 64)), np.uint8)
    bits[:, :, : (m + 7) // 8] = np.packbits(preferences, axis=2, bitorder="little")
    for rows in interruptible_batches(n_rows):
        _close(bits[rows], bits[rows].view(np.uint64))
    return np.unpackbits(bits, axis=2, count=m, bitorder="little").view(bool)


@jit
def _close(as_bytes: Array, as_words: Array) -> None:
    """Run Warshall's algorithm on 64 labels at a time. The two arrays are views of one."""
    n_rows, m, n_words = as_words.shape
    for row in range(n_rows):
        for via in range(m):
            for label in range(m):
                if as_bytes[row, label, via >> 3] >> (via & 7) & 1:
                    for word in range(n_words):
                        as_words[row, label, word] |= as_words[row, via, word]
