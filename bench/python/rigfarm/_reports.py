"""What the jobs give back. Each field is the one of the command's JSON, spelt as Python does."""

from __future__ import annotations

import dataclasses
import functools
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ._notebook import framed
from ._rig import Rig, open


@functools.cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def _fields(document: dict[str, Any]) -> dict[str, Any]:
    return {_snake_case(name): value for name, value in document.items()}


@dataclasses.dataclass(frozen=True, slots=True)
class RowError:
    """Why a candidate could not be scored."""

    code: str
    message: str


@dataclasses.dataclass(frozen=True, slots=True)
class Score:
    """One candidate's figures. They are None if it has an `error`."""

    candidate: str
    rank: int | None
    """From 1, among the candidates of the same call."""
    score: float | None
    """The error of all frames over the reference's ink, in levels. The lowest ranks first."""
    mean_mae: float | None
    worst_mae: float | None
    length_error: int | None
    """The most frames by which an animation is longer or shorter than the reference's."""
    frames: int | None
    worst_set: str | None
    worst_drift: float | None
    """In pixels. This and the next three need `measures="all"`."""
    worst_drift_slot: str | None
    gate: bool | None
    finding: str | None
    error: RowError | None


def score_of(row: dict[str, Any]) -> Score:
    return Score(**_fields(row) | {"error": row["error"] and RowError(**row["error"])})


@dataclasses.dataclass(frozen=True, slots=True)
class Finding:
    """One cause of error."""

    code: str
    message: str
    share: float
    """Roughly how much of the pixel error it explains, 0 to 1."""
    mae_left: float | None
    """The mean MAE once its fix and those before it are made."""
    set: str | None
    bone: str | None
    slot: str | None
    other_slot: str | None
    constraint: str | None
    equivalents: list[str]
    spans: list[dict[str, Any]]
    place: dict[str, float] | None
    fix: dict[str, Any]
    """The edit that mends it, which was drawn and worked. It is empty if none does."""

    def __str__(self) -> str:
        return self.message


class CheckReport:
    """The verdict, the findings and every figure. Printed, it is the text of `rigfarm check --gate`."""

    passed: bool
    findings: list[Finding]
    """The causes of error, largest first."""
    json: dict[str, Any]
    """The whole document of `check --json`."""

    def __init__(self, document: str, text: str, draw_page: Callable[[], str] | None) -> None:
        self.json = json.loads(document)
        self.passed = self.json["gate"]["passed"]
        self.findings = [Finding(**_fields(finding)) for finding in self.json["findings"]]
        self._text = text
        self._draw_page = draw_page

    def page(self) -> str | None:
        """One HTML file that plays the reference beside the rig; None if the report was pickled."""
        return self._draw_page() if self._draw_page else None

    def _repr_html_(self) -> str | None:
        page = self.page()
        return page and framed(page, "check")

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<rigfarm.CheckReport passed={self.passed}, findings={[one.message for one in self.findings]}>"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_draw_page": None}


class FitReport:
    """A fitted rig, and how well it draws the frames. Printed, it is the text of `rigfarm fit`."""

    passed: bool
    changed: bool
    """False if nothing better than the input was found."""
    folder: Path
    """The specs, the export, its pages and the report. Without `out`, it lasts as long as this report or its `rig`."""
    rig_spec: dict[str, Any]
    motion_spec: dict[str, Any]
    json: dict[str, Any]
    """The whole document of `fit.json`."""

    def __init__(self, document: str, text: str, folder: Path, keeper: object) -> None:
        self.json = json.loads(document)
        self.passed = self.json["gate"]["passed"]
        self.changed = self.json["changed"]
        self.folder = folder
        self.rig_spec = json.loads((folder / "rig.json").read_bytes())
        self.motion_spec = json.loads((folder / "motion.json").read_bytes())
        self._text = text
        self._keeper = keeper

    @functools.cached_property
    def rig(self) -> Rig:
        """The result, open."""
        rig = open(self.folder)
        rig._keeper = self._keeper
        return rig

    def page(self) -> str:
        """One HTML file that plays the reference beside the result."""
        return (self.folder / "index.html").read_text(encoding="utf-8")

    def _repr_html_(self) -> str:
        return framed(self.page(), "fit")

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<rigfarm.FitReport passed={self.passed}, changed={self.changed}, folder={str(self.folder)!r}>"
