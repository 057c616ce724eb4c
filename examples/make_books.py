"""Make examples/books/: books of the King James Bible (public domain), named Author_Title by tradition.

Needs the `bible` program of Debian's bible-kjv package.
"""

import subprocess
from pathlib import Path

BOOKS = {
    "Paul_Romans": "Rom1:1-16:27",
    "Paul_1Corinthians": "1Cor1:1-16:24",
    "Paul_2Corinthians": "2Cor1:1-13:14",
    "Paul_Galatians": "Gal1:1-6:18",
    "Luke_Gospel": "Luke1:1-24:53",
    "Luke_Acts": "Acts1:1-28:31",
    "Historian_1Kings": "1Ki1:1-22:53",
    "Historian_2Kings": "2Ki1:1-25:30",
    "Unknown_Philippians": "Phil1:1-4:23",
    "Unknown_Hebrews": "Heb1:1-13:25",
    "Unknown_Ecclesiastes": "Eccl1:1-12:14",
}

if __name__ == "__main__":
    folder = Path(__file__).with_name("books")
    folder.mkdir(exist_ok=True)
    for name, verses in BOOKS.items():
        text = subprocess.run(["bible", "-f", verses], capture_output=True, text=True, check=True).stdout
        (folder / f"{name}.txt").write_text("".join(line.partition(" ")[2] + "\n" for line in text.splitlines()))
