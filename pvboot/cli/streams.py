"""Standard streams whose failure does not cost a run its results."""

import errno
import io
import os
from typing import TYPE_CHECKING, BinaryIO, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class Outlet(io.RawIOBase):
    """Passes bytes on to a standard stream. After the first failure, which it remembers, it drops them."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream  # None if it was closed when Python started
        self._raw: BinaryIO | None = getattr(stream.buffer, "raw", stream.buffer) if stream else None
        self.failure: OSError | None = None
        self.text = io.TextIOWrapper(
            io.BufferedWriter(self), stream.encoding if stream else "utf-8", "backslashreplace", line_buffering=True
        )

    @property
    def name(self) -> str:
        return self._stream.name if self._stream else os.devnull

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno() if self._stream else super().fileno()

    def write(self, data: "ReadableBuffer") -> int:
        if self._raw is None:
            self.failure = OSError(errno.EBADF, "it is closed")
        elif self.failure is None:
            try:
                return self._raw.write(data)
            except OSError as error:
                self.failure = error
        return memoryview(data).nbytes


def reserve_standard_descriptors() -> None:
    """A file that took the number of a closed stream would receive what libraries and workers print."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
