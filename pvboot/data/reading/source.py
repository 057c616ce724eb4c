"""From a path to bytes, and from bytes to text."""

import gzip
import logging
import os
import re
import zlib

from bs4.dammit import UnicodeDammit

from pvboot.base import limits
from pvboot.base.files import PathLike, resolved
from pvboot.errors import InputError, file_problem, warn

GZIP = b"\x1f\x8b"
BLOCK = 1 << 24
# Almost any bytes pass for Windows-1252. These are not Western words: a character in UTF-8, or another alphabet.
_NOT_WESTERN = re.compile(
    rb"[\xc2-\xde][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}|[\xc0-\xff]{5}"
    rb"|(?<![A-Za-z\xc0-\xff])[\xc0-\xff]{3,}(?![A-Za-z\xc0-\xff])"
)
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # what it cannot decode is refused below


def read_bytes(path: PathLike) -> bytes:
    """Returns the file's content, unpacked if it is gzip."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not a {type(path).__name__}")
    if os.path.isdir(resolved(path)):
        raise InputError(f"{path} is a folder, not a file. `pvboot count` makes a table from a folder")
    blocks, size = [], 0
    try:
        with open(resolved(path), "rb") as file:
            stored = os.fstat(file.fileno()).st_size
            limits.require_within(f"bytes in {path}", stored, limits.FILE_BYTES)
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file
            while block := stream.read(max(stored, BLOCK)):
                blocks.append(block)
                size += len(block)
                limits.require_within(f"unpacked bytes in {path}", size, limits.FILE_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged or unfinished gzip file ({error})") from error
    except OSError as error:
        raise file_problem("read", path, error) from error
    return b"".join(blocks)


def decode_naming(data: bytes, path: PathLike, encoding: str | None, *, has_flag: bool = True) -> tuple[str, str]:
    """Returns the text, and its encoding: the given one, a byte-order mark's, UTF-8 or Windows-1252.

    `has_flag` says whether the command's --encoding reaches this file.
    """
    remedy = "save the file as UTF-8" + (", or name its encoding, as in --encoding windows-1251" if has_flag else "")
    try:
        if encoding:
            text, used = data.decode(encoding).removeprefix("\ufeff"), encoding
        else:
            read = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
            text, used = read.unicode_markup or "", read.original_encoding or "utf-8"
            is_western = used == "windows-1252" and not _NOT_WESTERN.search(data)
            is_unicode = used.startswith("utf") and not read.contains_replacement_characters
            if not (is_western or is_unicode or "\0" in text):
                data.decode()  # raises, with the place
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        raise InputError(
            f"{path}, line {line}: the byte 0x{data[error.start]:02X} is not {encoding or 'UTF-8'} text. "
            f"Correct it, or {remedy}"
        ) from None
    except (LookupError, TypeError, UnicodeError):
        raise InputError(f"cannot read {path} in the encoding {encoding!r}; try one such as windows-1251") from None
    if "\0" in text:
        raise InputError(f"{path} is not text that pvboot can read; {remedy}")
    if used == "windows-1252" and not encoding:
        example = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)
        warn(f"{path} is not UTF-8, so it was read as {used}. If {example and example[0]!r} is wrong, {remedy}")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, used


def decode(data: bytes, path: PathLike, encoding: str | None = None) -> str:
    """Returns text with `\\n` line ends, and says so if it was not UTF-8."""
    text, used = decode_naming(data, path, encoding)
    if used != "utf-8":
        logging.getLogger("pvboot").info("%s: read as %s", path, used)
    return text


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """Returns the file's text, unpacked and decoded."""
    return decode(read_bytes(path), path, encoding)
