"""Native objects that follow their owner into other processes."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")

# A pool pickles the same object with every task, so a worker keeps the latest few open.
_MOST_RECEIVED = 4
_received: dict[uuid.UUID, PerProcess[Any]] = {}


class PerProcess(Generic[T]):
    """A value that each process opens for itself, since threads and devices survive neither a fork nor a pickle."""

    def __init__(self, opener: Callable[[], T], identity: uuid.UUID | None = None) -> None:
        self._opener = opener
        self._identity = identity or uuid.uuid4()
        self._opened: tuple[int, T] | None = None

    def get(self) -> T:
        opened = self._opened
        if opened is None or opened[0] != os.getpid():
            opened = self._opened = (os.getpid(), self._opener())
        return opened[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (self._opener, self._identity)


def _receive(opener: Callable[[], T], identity: uuid.UUID) -> PerProcess[T]:
    """It opens nothing yet: an error during unpickling would hang a pool."""
    value = _received.setdefault(identity, PerProcess(opener, identity))
    for oldest in list(_received)[:-_MOST_RECEIVED]:
        _received.pop(oldest, None)
    return value
