"""The folder of a fit that was given none."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any


def _remove(folder: Path, owner: int) -> None:
    # A forked process has a copy of the object, and not of the folder.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


class ScratchFolder:
    """A temporary folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="rigfarm-"))
        weakref.finalize(self, _remove, self.path, os.getpid())

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("this fit lies in a temporary folder, which another process cannot keep; give fit an out=")
