"""Every figure and picture equals the command's."""

import json
import re
import shutil
from pathlib import Path

import numpy
import pytest
from PIL import Image

import rigfarm

ATTEMPTS = ["flawed", "answer", "faithful"]


def read_frames(folder):
    return numpy.stack([Image.open(path).convert("RGBA") for path in sorted(Path(folder).glob("f*.png"))])


@pytest.mark.parametrize(
    ("flag", "keywords"), [("", {}), ("--fit", {"fit": True}), ("--measures all", {"measures": "all"})]
)
def test_scores_are_those_of_batch(command, flag, keywords):
    command(f"batch {' '.join(ATTEMPTS)} --frames frames --allow images {flag} --out out")
    lines = [json.loads(line) for line in Path("out/results.jsonl").read_text().splitlines()]
    lines = {Path(line["candidate"]).name: line for line in lines}
    reference = rigfarm.Reference("frames", allow="images", **keywords)

    rows = reference.score_many(ATTEMPTS)
    assert [row.candidate for row in rows] == ATTEMPTS
    assert [row.rank for row in rows] == [3, 1, 2]
    for row in rows:
        line = lines[row.candidate]
        for found in [row, reference.score(row.candidate)]:
            assert (found.score, found.mean_mae, found.worst_mae) == (line["score"], line["meanMae"], line["worstMae"])
            assert (found.gate, found.worst_drift) == (line.get("gate"), line.get("worstDrift"))


def test_a_folder_is_searched(reference):
    for name in ATTEMPTS:
        shutil.copytree(name, f"try-{name}")
        shutil.rmtree(name)
    rows = reference.score_many(".")
    assert [Path(row.candidate).name for row in rows] == sorted(f"try-{name}" for name in ATTEMPTS)
    assert rows[0].score == 0


def test_specs_score_alike_in_every_form(reference, specs):
    rig, motion = specs
    texts = [json.dumps(spec, indent=1) for spec in specs]
    rig_with_numpy = rig | {"skeleton": {name: numpy.int64(value) for name, value in rig["skeleton"].items()}}
    forms = [
        Path("flawed"),
        "flawed/rig.json",
        ("flawed/rig.json", "flawed/motion.json"),
        specs,
        (rig_with_numpy, motion),
        tuple(texts),
        tuple("\ufeff" + text.replace("\n", "\r\n") for text in texts),
        tuple(f"```json\n{text}\n```\n" for text in texts),
        ("flawed/rig.json", motion),
        rigfarm.Specs(rig, motion, images="images"),
        rigfarm.open("flawed"),
    ]
    expected = reference.score("flawed").score
    assert expected > 0
    assert [reference.score(form).score for form in forms] == [expected] * len(forms)
    assert [row.score for row in reference.score_many(iter(forms))] == [expected] * len(forms)


def test_a_check_is_the_commands(command, reference, chick):
    text = command(f"check flawed --frames {chick / 'frames'} --gate --json check.json", status=1)
    expected = json.loads(Path("check.json").read_text())
    report = reference.check("flawed")
    assert report.json | {"run": None} == expected | {"run": None}
    assert not report.passed
    assert report.findings[0].fix == expected["findings"][0]["fix"] != {}
    assert report.findings[0].message in " ".join(text.split())
    assert report.findings[0].message in " ".join(str(report).split())
    assert reference.check("answer").passed


def test_a_gate_takes_its_limits(reference):
    assert reference.check("faithful").passed
    assert not reference.check("faithful", max_mae=0).passed


def test_a_fit_is_the_commands(command, reference):
    command("fit flawed --frames frames --out expected")
    fitted = reference.fit("flawed")
    assert fitted.passed and fitted.changed
    assert fitted.motion_spec == json.loads(Path("expected/motion.json").read_text())
    assert fitted.rig_spec | {"images": "../images/"} == json.loads(Path("expected/rig.json").read_text())
    assert reference.score(fitted.rig).score < reference.score("flawed").score / 4

    folder = fitted.folder
    del fitted
    assert not folder.exists()


def test_specs_in_memory_are_fitted(reference, specs):
    fitted = reference.fit(specs, "out")
    assert fitted.passed
    assert reference.check("out").passed


def test_frames_are_the_committed_ones():
    frames = rigfarm.open("answer").render("hop")
    assert frames.dtype == numpy.uint8 and frames.shape == (13, 256, 220, 4)
    assert (frames == read_frames("frames/hop")).all()


def test_render_takes_the_commands_flags(command):
    command("render answer --out out --fps 5 --max 48 --background transparent --supersample 2 --hide meadow")
    flags = {"fps": 5, "size": 48, "background": "transparent", "supersample": 2, "hide": "meadow"}
    rig = rigfarm.open("answer")
    assert (rig.render(**flags) == read_frames("out/hop@5fps")).all()
    rig.save_frames("saved", **flags)
    assert Path("saved/frames.json").read_bytes() == Path("out/frames.json").read_bytes()


def test_a_model_is_drawn_from_a_view(command, ladder):
    shutil.copy(ladder / "figure/figure.glb", ".")
    rig = rigfarm.open("figure.glb")
    animation = rig.animations[:1]
    command(f"render figure.glb --out out --max 32 --view side {' '.join('--animation ' + one for one in animation)}")
    (folder,) = [path for path in Path("out").iterdir() if path.is_dir()]
    assert (rig.render(*animation, size=32, view="side") == read_frames(folder)).all()


def test_the_manuals_examples_run(ladder):
    page = (ladder.parent / "docs/python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert names["fitted"].passed
