"""Reference frames, and the jobs that hold a candidate against them."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from . import _native
from ._options import (
    Backend,
    Gate,
    Look,
    Names,
    Paths,
    StrPath,
    absolute,
    absolute_or_none,
    names,
    native_gate,
    native_look,
    paths,
)
from ._process import PerProcess
from ._reports import CheckReport, FitReport, Score, score_of
from ._rig import Rig
from ._scratch import ScratchFolder
from ._specs import Source, native_place

if TYPE_CHECKING:
    from typing_extensions import Unpack

Candidate: TypeAlias = Source | Rig


class Reference:
    """Frames that are decoded once, to hold any number of candidates against, from any thread or process.

    A candidate is a path, specs or an open `Rig`. All but the last are unvetted, and limited as in `rigfarm batch`: each
    reads only its own folder, `images` and `allow`. `images` is the art of specs in memory that are given none.
    """

    def __init__(
        self,
        frames: StrPath,
        *,
        images: StrPath | None = None,
        allow: Paths = (),
        measures: Literal["mae", "all"] = "mae",
        fit: bool = False,
        fps: float | None = None,
        play_as: str | None = None,
        config: StrPath | None = None,
        backend: Backend = "auto",
        adapter: str | None = None,
        threads: int | None = None,
        **look: Unpack[Look],
    ) -> None:
        self._frames = absolute(frames)
        self._images = absolute_or_none(images)
        holding: _native._Holding = {
            "look": native_look(look),
            "machine": {"backend": backend, "adapter": adapter, "threads": threads},
            "measures": measures,
            "fit": fit,
            "play_as": play_as,
            "fps": fps,
            "allow": paths(allow) + names(self._images),
            "config": absolute_or_none(config),
        }
        self._opened = PerProcess(functools.partial(_native.Reference, self._frames, holding))
        self._opened.get()

    def score(self, candidate: Candidate) -> Score:
        """The figures that `rigfarm batch` gives. It raises if the candidate cannot be scored."""
        return score_of(json.loads(self._opened.get().score(self._entrant(candidate))))

    def score_many(self, candidates: Iterable[Candidate] | StrPath) -> list[Score]:
        """Scores candidates, or every rig under a folder, on all cores and cards.

        The rows keep the order given. A candidate that cannot be scored has an `error` in its row.
        """
        if isinstance(candidates, Mapping):
            raise TypeError("score_many takes a list of candidates, not a dict; give its values(), or call score")
        if isinstance(candidates, str | os.PathLike):
            rows = self._opened.get().score_folder(candidates)
        else:
            rows = self._opened.get().score_many([self._entrant(candidate) for candidate in candidates])
        return [score_of(row) for row in json.loads(rows)]

    def check(self, candidate: Candidate, **gate: Unpack[Gate]) -> CheckReport:
        """What is wrong with a candidate, and whether it passes, as `rigfarm check --gate` says."""
        checked = self._opened.get().check(self._entrant(candidate), native_gate(gate))
        return CheckReport(checked.json(), checked.text(), checked.page)

    def fit(
        self,
        candidate: Candidate,
        out: StrPath | None = None,
        *,
        animation: Names = (),
        bone: Names = (),
        only: Names = (),
        tolerance: float | None = None,
    ) -> FitReport:
        """Mends a rig, or gives it its motion, as `rigfarm fit` does. Without `out`, the result's files are temporary."""
        job = functools.partial(self._opened.get().fit, self._entrant(candidate))
        return _fit(job, out, animation, bone, only, tolerance)

    def fit_images(
        self,
        images: StrPath,
        out: StrPath | None = None,
        *,
        animation: Names = (),
        tolerance: float | None = None,
    ) -> FitReport:
        """Makes a rig and its animations from a folder of loose images, as `rigfarm fit --images` does."""
        return _fit(functools.partial(self._opened.get().fit_images, images), out, animation, (), (), tolerance)

    def _entrant(self, candidate: Candidate) -> _native._Candidate:
        return candidate._opened.get() if isinstance(candidate, Rig) else native_place(candidate, self._images)

    def __repr__(self) -> str:
        return f"<rigfarm.Reference {self._frames!r}>"


def _fit(
    job: Callable[[Path, _native._Fitting], tuple[str, str]],
    out: StrPath | None,
    animation: Names,
    bone: Names,
    only: Names,
    tolerance: float | None,
) -> FitReport:
    scratch = None
    if out is None:
        scratch = ScratchFolder()
        out = scratch.path
    folder = Path(absolute(out))
    fitting: _native._Fitting = {
        "animation": names(animation),
        "bone": names(bone),
        "only": names(only),
        "tolerance": tolerance,
        "is_kept": scratch is None,
    }
    document, text = job(folder, fitting)
    return FitReport(document, text, folder, scratch)
