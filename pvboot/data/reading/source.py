"""From a path to bytes, and from bytes to text."""

import gzip
import os
import zlib

from bs4.dammit import UnicodeDammit

from pvboot.base import limits
from pvboot.base.files import PathLike
from pvboot.errors import InputError, file_problem

GZIP = b"\x1f\x8b"
BLOCK = 1 << 24


def read_bytes(path: PathLike) -> bytes:
    """Returns the file's content, unpacked if it is gzip."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not a {type(path).__name__}")
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder, not a file. `pvboot count` makes a table from a folder")
    blocks, size = [], 0
    try:
        with open(os.path.expanduser(path), "rb") as file:
            limits.require_within(f"bytes in {path}", os.fstat(file.fileno()).st_size, limits.FILE_BYTES)
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file
            while block := stream.read(BLOCK):
                blocks.append(block)
                size += len(block)
                limits.require_within(f"unpacked bytes in {path}", size, limits.FILE_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged or unfinished gzip file ({error})") from error
    except OSError as error:
        raise file_problem("read", path, error) from error
    return b"".join(blocks)


def decode(data: bytes, path: PathLike, encoding: str | None = None) -> str:
    """Returns text with `\\n` line ends, from UTF-8, Windows-1252, or whatever a byte-order mark names."""
    text = UnicodeDammit(data, user_encodings=[encoding or "utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not text that pvboot can read; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """Returns the file's text, unpacked and decoded."""
    return decode(read_bytes(path), path, encoding)
