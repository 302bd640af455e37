"""Prints how many frames native Skia draws in a CPU second, on one core.

The poses come ready from the official runtime and are recorded first, and nothing is scored. All that flatters the peer.

Usage: skia_peer.py SPINE_ORACLE SKELETON FRAMES_DIR
"""

import json
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import skia  # type: ignore[import-not-found]

Json = dict[str, Any]

BLEND_MODES = {
    "normal": skia.BlendMode.kSrcOver,
    "additive": skia.BlendMode.kPlus,
    "multiply": skia.BlendMode.kMultiply,
    "screen": skia.BlendMode.kScreen,
}
TRIES = 3


@cache
def page_of(path: Path) -> skia.Image:
    image = skia.Image.open(str(path))
    return image.convert(alphaType=skia.kPremul_AlphaType, colorType=skia.kN32_ColorType)


def points(flat: list[float], scale: tuple[float, float], shift: tuple[float, float]) -> list[skia.Point]:
    pairs = zip(flat[::2], flat[1::2], strict=True)
    return [skia.Point(x * scale[0] + shift[0], y * scale[1] + shift[1]) for x, y in pairs]


def record(draws: list[Json], view: Json, folder: Path) -> skia.Picture:
    scale = view["scale"]
    corner = (-view["x"] * scale, (view["y"] + view["height"]) * scale)
    recorder = skia.PictureRecorder()
    canvas = recorder.beginRecording(skia.Rect(view["pixelWidth"], view["pixelHeight"]))
    canvas.clear(skia.Color(232, 232, 232))
    for draw in draws:
        page = page_of(folder / draw["page"])
        places = points(draw["vertices"], (scale, -scale), corner)
        texels = points(draw["uvs"], (page.width(), page.height()), (0, 0))
        mesh = skia.Vertices(skia.Vertices.kTriangles_VertexMode, places, texels, None, draw["triangles"])
        clamp = skia.TileMode.kClamp
        shader = page.makeShader(clamp, clamp, skia.SamplingOptions(skia.FilterMode.kLinear))
        canvas.drawVertices(mesh, skia.Paint(Shader=shader, BlendMode=BLEND_MODES[draw["blend"]], Alphaf=draw["color"][3]))
    return recorder.finishRecordingAsPicture()


def rate(pictures: list[skia.Picture], canvas: skia.Canvas) -> float:
    started = time.process_time()
    for picture in pictures:
        canvas.drawPicture(picture)
    return len(pictures) / (time.process_time() - started)


def main() -> None:
    oracle, skeleton, frames = map(Path, sys.argv[1:])
    sidecar = json.loads((frames / "frames.json").read_text(encoding="utf-8"))
    view = sidecar["viewport"]
    pictures = []
    for frame_set in sidecar["sets"]:
        sample = subprocess.check_output([oracle, "sample", skeleton, "--animation", frame_set["animation"]])
        pictures += [record(frame["draws"], view, skeleton.parent) for frame in json.loads(sample)["frames"]]
    surface = skia.Surface(view["pixelWidth"], view["pixelHeight"])
    print(round(max(rate(pictures, surface.getCanvas()) for _ in range(TRIES))))


if __name__ == "__main__":
    main()
