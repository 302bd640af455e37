"""Keyword arguments that several calls share. Each has the name and the meaning of the command's flag."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

if TYPE_CHECKING:
    from . import _native

StrPath: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = StrPath | Iterable[StrPath]
Names: TypeAlias = str | Iterable[str]
Backend: TypeAlias = Literal["auto", "cpu", "gpu", "oracle"]


class Look(TypedDict, total=False):
    """How a rig is dressed and played."""

    atlas: Paths
    skin: str | None
    slot: Names
    hide: Names
    play: str | None
    mix: float
    overlay: Names
    pma: bool | None
    clips: Paths
    scene: str | None


class Gate(TypedDict, total=False):
    """The limits of a verdict."""

    max_drift: float
    max_unplaced: int
    max_disagreements: int
    max_overdraw: float
    max_tile_ratio: float
    max_unexplained: float
    max_mae: float


def absolute(path: StrPath) -> str:
    """A path that is kept must outlast a change of the working directory."""
    return os.path.join(os.getcwd(), path)


def absolute_or_none(path: StrPath | None) -> str | None:
    return None if path is None else absolute(path)


def paths(given: Paths) -> list[str]:
    return [absolute(given)] if isinstance(given, str | os.PathLike) else [absolute(path) for path in given]


def names(given: Names | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _refuse_unknown(given: Mapping[str, object], known: Mapping[str, object]) -> None:
    if unknown := sorted(given.keys() - known.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")


def native_look(look: Look) -> _native._Look:
    _refuse_unknown(look, Look.__annotations__)
    return {
        "atlas": paths(look.get("atlas", ())),
        "skin": look.get("skin"),
        "slot": names(look.get("slot")),
        "hide": names(look.get("hide")),
        "play": look.get("play"),
        "mix": look.get("mix", 0.0),
        "overlay": names(look.get("overlay")),
        "pma": look.get("pma"),
        "clips": paths(look.get("clips", ())),
        "scene": look.get("scene"),
    }


def native_gate(gate: Gate) -> dict[str, object]:
    _refuse_unknown(gate, Gate.__annotations__)
    return {name: gate.get(name) for name in Gate.__annotations__}
