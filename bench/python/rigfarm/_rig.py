"""One rig that the caller trusts."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from . import _native
from ._errors import UsageError
from ._notebook import framed
from ._options import Backend, Look, Names, StrPath, absolute, absolute_or_none, names, native_look
from ._process import PerProcess
from ._specs import Source, native_place

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray
    from typing_extensions import Unpack


class Drawing(Look, total=False):
    """How frames are drawn: the flags of `rigfarm render`. `size` is its `--max`."""

    fps: float
    size: int
    viewport: tuple[float, float, float, float]
    viewport_from: StrPath
    view: Names
    background: str
    supersample: int
    warm_up: str


def _native_drawing(animations: list[str], drawing: Drawing) -> _native._Drawing:
    # Each is taken out, so that the look is what remains.
    return {
        "animation": animations,
        "fps": drawing.pop("fps", None),
        "size": drawing.pop("size", None),
        "viewport": drawing.pop("viewport", None),
        "viewport_from": drawing.pop("viewport_from", None),
        "view": names(drawing.pop("view", None)),
        "background": drawing.pop("background", None),
        "supersample": drawing.pop("supersample", 1),
        "warm_up": drawing.pop("warm_up", None),
        "look": native_look(drawing),
    }


class Rig:
    """A Spine export, a glTF model or compiled specs. Get one from `rigfarm.open`."""

    def __init__(self, opened: PerProcess[_native.Rig]) -> None:
        self._opened = opened
        # What holds its files, if they are temporary.
        self._keeper: object = None

    @property
    def path(self) -> Path:
        """Its export, model or rig spec."""
        return self._opened.get().path()

    @property
    def animations(self) -> list[str]:
        """The names of its animations."""
        return self._opened.get().animations()

    @property
    def skins(self) -> list[str]:
        """The skins that can be chosen, without `default`."""
        return self._opened.get().skins()

    def render(self, animation: str | None = None, **drawing: Unpack[Drawing]) -> NDArray[numpy.uint8]:
        """Draws one animation, as an array of frames, height, width and RGBA that is not premultiplied."""
        if animation is None and not drawing.get("play") and len(self.animations) > 1:
            raise UsageError("usage", f"name one of its animations: {', '.join(self.animations)}")
        if len(names(drawing.get("view"))) > 1:
            raise UsageError("usage", "an array holds one view; call render for each")
        return self._opened.get().draw(_native_drawing(names(animation), drawing))[0]

    def save_frames(self, out: StrPath, animation: Names = (), **drawing: Unpack[Drawing]) -> None:
        """Writes the frames and contact sheets of some animations, or of all, as `rigfarm render` does."""
        self._opened.get().save_frames(out, _native_drawing(names(animation), drawing))

    def page(self, **look: Unpack[Look]) -> str:
        """One HTML file that plays it."""
        return self._opened.get().page(native_look(look))

    def _repr_html_(self) -> str:
        return framed(self.page(), self.path.name)

    def __repr__(self) -> str:
        return f"<rigfarm.Rig {str(self.path)!r}, animations {self.animations}>"


def open(
    source: Source,
    *,
    config: StrPath | None = None,
    backend: Backend = "auto",
    adapter: str | None = None,
    threads: int | None = None,
) -> Rig:
    """Opens a rig of any kind, the folder of one, or specs. It is trusted: it may read any file, and has no limits."""
    place = native_place(source)
    machine: _native._Machine = {"backend": backend, "adapter": adapter, "threads": threads}
    place = absolute(place) if isinstance(place, str) else place
    opened = PerProcess(functools.partial(_native.Rig, place, absolute_or_none(config), machine))
    opened.get()
    return Rig(opened)
