"""Cutting a text or a genome into chunks."""

from itertools import pairwise

from pvboot.base.options import require_choice, require_share

SHORT_LAST = ("merge", "keep", "drop")


def cut(length: int, size: int, short_last: str, last_proportion: float) -> list[tuple[int, int]]:
    """Returns (start, end) spans of `size`.

    A last one under `last_proportion` of that is merged into the one before, kept or dropped.
    """
    require_choice("short_last", short_last, SHORT_LAST)
    require_share("last_proportion", last_proportion)
    bounds = [*range(0, length, size), length]
    if 0 < length % size < last_proportion * size:
        if short_last == "drop":
            del bounds[-1]
        elif short_last == "merge" and length > size:
            del bounds[-2]
    return list(pairwise(bounds))
