"""Make examples/kjv.tsv: word counts of chapters of the King James Bible (public domain).

Isaiah 36–39 retells 2 Kings 18–20. Needs the `bible` program of Debian's bible-kjv package.
"""

import re
import subprocess
from collections import Counter
from pathlib import Path

BOOKS = {"2 Kings": range(14, 26), "Isaiah": range(32, 44)}


def count_words(book: str, chapter: int) -> Counter[str]:
    verses = f"{book.replace(' ', '')}{chapter}:1-999"
    text = subprocess.run(["bible", "-f", verses], capture_output=True, text=True, check=True).stdout
    lines = [line.split(" ", 1) for line in text.splitlines()]
    kept = (verse for reference, verse in lines if re.search(rf"\D{chapter}:", reference))
    return Counter(re.findall(r"[a-z]+(?:'[a-z]+)?", " ".join(kept).lower()))


if __name__ == "__main__":
    chapters = {f"{book} {number}": count_words(book, number) for book in BOOKS for number in BOOKS[book]}
    words = [word for word, _ in sum(chapters.values(), Counter()).most_common()]
    rows = [["chapter", *words, "meta:book"]] + [
        [name, *(str(counts[w]) for w in words), name[:-3]] for name, counts in chapters.items()
    ]
    Path(__file__).with_name("kjv.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
