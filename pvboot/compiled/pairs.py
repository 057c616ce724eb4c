"""Where a pair of objects lies among condensed distances."""

from pvboot.compiled.jit import helper


@helper
def row_offset(i: int, n: int) -> int:
    """Of n objects, the pair (i, j) with i < j is at `row_offset(i, n) + j`."""
    return i * (2 * n - i - 3) // 2 - 1
