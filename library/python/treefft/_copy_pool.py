"""Copies of constant vectors, such as the frequencies and the times that a spectral function returns."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

_MAX_COPY_COUNT = 64
_MAX_POOL_BYTES = 2**21


class CopyPool(threading.local):
    """Each call needs its own copies, and a launch for them would cost as much as a small transform. So one launch
    makes those of many calls, twice as many each time. They are valid only in the order of the stream that made them,
    and a stream's handle can mean a different stream in each thread.
    """

    def __init__(self, make_copies: Callable[[int], list[tuple[Any, ...]]], copy_bytes: int) -> None:
        self.make_copies = make_copies
        self.max_count = min(max(_MAX_POOL_BYTES // max(copy_bytes, 1), 1), _MAX_COPY_COUNT)
        self.stream: int | None = None
        self.count = 0
        self.copies: list[tuple[Any, ...]] = []

    def take_copy(self, stream: int | None) -> tuple[Any, ...]:
        """`stream` is None during a capture, because each replay of the graph must make the copy again."""
        if stream is None:
            return self.make_copies(1)[0]
        if stream != self.stream or not self.copies:
            self.count = min(2 * self.count, self.max_count) if stream == self.stream else 1
            self.copies, self.stream = self.make_copies(self.count), stream
        return self.copies.pop()
