from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypedDict, final

import numpy
from numpy.typing import NDArray
from typing_extensions import Self

__all__ = ["VERSION", "Checked", "Reference", "Rig", "main"]

_Path: TypeAlias = str | PathLike[str]

class _Machine(TypedDict):
    backend: str
    adapter: str | None
    threads: int | None

class _Look(TypedDict):
    atlas: list[str]
    skin: str | None
    slot: list[str]
    hide: list[str]
    play: str | None
    mix: float
    overlay: list[str]
    pma: bool | None
    clips: list[str]
    scene: str | None

class _Specs(TypedDict):
    rig: str | None
    motion: str | None
    rig_text: str | None
    motion_text: str | None
    manifest: str | None
    images: str | None
    atlas: str | None

class _Holding(TypedDict):
    look: _Look
    machine: _Machine
    measures: str
    fit: bool
    play_as: str | None
    fps: float | None
    allow: list[str]
    config: str | None

class _Fitting(TypedDict):
    animation: list[str]
    bone: list[str]
    only: list[str]
    tolerance: float | None
    is_kept: bool

class _Drawing(TypedDict):
    look: _Look
    animation: list[str]
    fps: float | None
    size: int | None
    viewport: tuple[float, float, float, float] | None
    viewport_from: _Path | None
    view: list[str]
    background: str | None
    supersample: int
    warm_up: str | None

_Candidate: TypeAlias = Rig | str | _Specs

VERSION: str

def main(program: str | None, words: list[str]) -> int: ...
@final
class Rig:
    def __new__(cls, place: str | _Specs, config: str | None, machine: _Machine) -> Self: ...
    def path(self) -> Path: ...
    def animations(self) -> list[str]: ...
    def skins(self) -> list[str]: ...
    def draw(self, drawing: _Drawing) -> list[NDArray[numpy.uint8]]: ...
    def save_frames(self, out: _Path, drawing: _Drawing) -> None: ...
    def page(self, look: _Look) -> str: ...

@final
class Checked:
    def json(self) -> str: ...
    def text(self) -> str: ...
    def page(self) -> str: ...

@final
class Reference:
    def __new__(cls, frames: str, holding: _Holding) -> Self: ...
    def score(self, candidate: _Candidate) -> str: ...
    def score_many(self, candidates: list[_Candidate]) -> str: ...
    def score_folder(self, folder: _Path) -> str: ...
    def check(self, candidate: _Candidate, gate: Mapping[str, object]) -> Checked: ...
    def fit(self, candidate: _Candidate, out: _Path, fitting: _Fitting) -> tuple[str, str]: ...
    def fit_images(self, images: _Path, out: _Path, fitting: _Fitting) -> tuple[str, str]: ...
