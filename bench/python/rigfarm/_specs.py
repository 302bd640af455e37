"""Specs that are named one by one, or held in memory."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from ._options import StrPath, absolute, absolute_or_none

if TYPE_CHECKING:
    from . import _native

Spec: TypeAlias = Mapping[str, Any] | StrPath


@dataclasses.dataclass(frozen=True)
class Specs:
    """A rig spec and its motion spec. Each is a dict, JSON text or a path."""

    rig: Spec
    motion: Spec | None = None
    _: dataclasses.KW_ONLY
    images: StrPath | None = None
    """The folder of the rig's images, in place of the one that it names."""
    atlas: StrPath | None = None
    """An atlas to take every region from, in place of loose images."""
    manifest: StrPath | None = None
    """A cut manifest."""


Source: TypeAlias = Spec | tuple[Spec, Spec | None] | Specs


def _plain(value: object) -> object:
    """What JSON can hold of a NumPy value, a path or a mapping that is no dict."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a spec cannot hold a {type(value).__name__}")


def _is_text(spec: str) -> bool:
    """A path has no line break, and does not start as JSON does. Whatever a model answers is worth a row."""
    return "\n" in spec or spec.lstrip("\ufeff \t").startswith(("{", "```")) or not spec.strip()


def _split(spec: Spec | None) -> tuple[str | None, str | None]:
    """Its path, or else its text."""
    if isinstance(spec, Mapping):
        return None, json.dumps(spec, default=_plain)
    if isinstance(spec, str) and _is_text(spec):
        return None, spec
    return (None if spec is None else absolute(spec)), None


def native_place(source: Source, images: str | None = None) -> str | _native._Specs:
    """`images` is for specs in memory that are given no art of their own."""
    if isinstance(source, os.PathLike) or (isinstance(source, str) and not _is_text(source)):
        return os.fspath(source)
    if isinstance(source, str | Mapping):
        source = Specs(source)
    elif isinstance(source, tuple) and len(source) == 2:
        source = Specs(*source)
    elif not isinstance(source, Specs):
        raise TypeError(f"a rig is a path, a spec, a pair of specs or a Specs, not a {type(source).__name__}")
    rig, rig_text = _split(source.rig)
    motion, motion_text = _split(source.motion)
    has_art = rig is not None or source.images is not None or source.atlas is not None
    return {
        "rig": rig,
        "motion": motion,
        "rig_text": rig_text,
        "motion_text": motion_text,
        "manifest": absolute_or_none(source.manifest),
        "images": absolute_or_none(source.images) if has_art else images,
        "atlas": absolute_or_none(source.atlas),
    }
