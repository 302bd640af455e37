"""Times the Python module beside `rigfarm batch`, and watches its memory. Linux only.

usage: python bench/speed/python_module.py SKELETON.json ANIMATION    (with the rigfarm package installed)
"""

import json
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import rigfarm

CANDIDATES = 1000
CALLS = 20_000
TRIES = 3


def write_candidates(skeleton: Path, folder: Path) -> list[Path]:
    """Each has every bone turned by up to 2°, in a way of its own."""
    shutil.copytree(skeleton.parent, folder, ignore=shutil.ignore_patterns("*.json", "*.skel", "*-pma.*"))
    data = json.loads(skeleton.read_bytes())
    turns = [bone.get("rotation", 0) for bone in data["bones"]]
    paths = [folder / f"{skeleton.stem}-{number}.json" for number in range(CANDIDATES)]
    for number, path in enumerate(paths):
        for index, bone in enumerate(data["bones"]):
            bone["rotation"] = turns[index] + (number + 1) * (2 * index + 1) * 1597 % 4001 / 1000 - 2
        path.write_text(json.dumps(data))
    return paths


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def main(work: Path, skeleton: Path, animation: str) -> None:
    frames = work / "frames"
    rigfarm.open(skeleton).save_frames(frames, animation)
    paths = write_candidates(skeleton, work / "tries")

    def batch() -> None:
        shutil.rmtree(work / "out", ignore_errors=True)
        words = ["batch", work / "tries", "--frames", frames, "--out", work / "out"]
        subprocess.run([sys.executable, "-m", "rigfarm", *map(str, words)], check=True, capture_output=True)

    jobs: dict[str, Callable[[], object]] = {
        "batch": batch,
        "score_many": lambda: rigfarm.Reference(frames).score_many(paths),
    }
    rounds = [[seconds(job) for job in jobs.values()] for _ in range(TRIES)]
    for name, times in zip(jobs, zip(*rounds, strict=True), strict=True):
        print(f"{name}: {statistics.median(times):.2f} s for {CANDIDATES} candidates")

    # Few and small frames, so that the calls are quick.
    rigfarm.open(skeleton).save_frames(work / "still", animation, fps=1, size=64)
    reference = rigfarm.Reference(work / "still")
    for call in range(1, CALLS + 1):
        reference.score(paths[call % CANDIDATES])
        if call in (CALLS // 20, CALLS // 2, CALLS):
            print(f"score: {resident_mb():.1f} MB after {call} calls", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]), sys.argv[2])
