"""Readers for the formats that declare their own layout."""

from pvboot.formats import Reader

READERS: dict[str, Reader] = {}
