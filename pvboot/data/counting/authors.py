"""Texts whose file names say who wrote them, as `Author_Title`."""

import pandas as pd

from pvboot.base.files import PathLike
from pvboot.data.counting.text import count_text
from pvboot.data.table import Table

AUTHOR = "author"
NOBODY = ("unknown", "anonymous", "anon", "disputed")


def author_of(source: str) -> str | None:
    """Returns what comes before the first underscore; None if there is none, or it says that nobody knows."""
    author, underscore, _ = source.rpartition("/")[2].partition("_")
    return author if underscore and author and author.casefold() not in NOBODY else None


def count_folder(folder: PathLike, chunk_words: int | None, encoding: str | None) -> Table:
    """Returns the word counts of the folder's texts, with each one's `author` if any name gives one."""
    table = count_text(folder, chunk_words=chunk_words, encoding=encoding)
    authors = table.metadata["source"].map(author_of)
    return table.with_metadata(pd.DataFrame({AUTHOR: authors})) if authors.notna().any() else table
