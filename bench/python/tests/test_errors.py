import math
import pickle
import shutil
from pathlib import Path

import pytest

import rigfarm


def refusal(kind, call, *arguments, **keywords):
    with pytest.raises(kind) as caught:
        call(*arguments, **keywords)
    return caught.value


def test_an_exception_has_the_commands_code_and_survives_a_pickle():
    error = refusal(rigfarm.UsageError, rigfarm.open, "nowhere.json")
    assert error.code == "file-unreadable"
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.code, str(copy)) == (type(error), error.code, str(error))
    assert 'did you mean "hop"' in str(refusal(rigfarm.UsageError, rigfarm.open("answer").render, "hpo"))
    assert refusal(rigfarm.Error, rigfarm.open("answer").render, skin="gold").code == "unknown-skin"
    assert refusal(rigfarm.UsageError, rigfarm.Reference, "nowhere")


def test_a_bad_candidate_is_a_row_among_many_and_an_exception_alone(reference, specs):
    rig, motion = specs
    orphan = rig | {"bones": [{"name": "root", "parent": "nobody"}]}
    bad = ["nowhere", "", "{", "Sorry, I cannot.\nTry again.", (orphan, motion), (rig | {"x": math.nan}, motion), {}]
    rows = reference.score_many([*bad, "answer"])
    assert rows[-1].score == 0 and rows[-1].rank == 1
    for candidate, row in zip(bad, rows, strict=False):
        assert row.score is None and row.rank is None
        assert refusal(rigfarm.Error, reference.score, candidate).code == row.error.code
    assert reference.score_many([]) == []


def test_a_candidate_reads_only_what_it_is_allowed(specs):
    reference = rigfarm.Reference("frames")
    rig, motion = specs
    in_memory = (rig | {"images": str(Path("images").absolute())}, motion)
    for job in [reference.score, reference.check, reference.fit]:
        for candidate in ["answer", in_memory]:
            error = refusal(rigfarm.Error, job, candidate)
            assert error.code == "file-not-allowed"
            assert "allow=" in str(error)
    assert reference.score(rigfarm.open("answer")).score == 0


def test_a_candidate_cannot_show_the_reference_itself(reference):
    shutil.copy("frames/hop/f0000.png", "images/chick.png")
    for job in [reference.score, reference.check, reference.fit]:
        assert refusal(rigfarm.Error, job, "answer").code == "file-of-reference"


@pytest.mark.parametrize("limit", ["max_drift", "max_overdraw", "max_tile_ratio", "max_unexplained", "max_mae"])
@pytest.mark.parametrize("value", [math.nan, -1])
def test_a_limit_that_is_no_number_gives_no_verdict(reference, limit, value):
    refusal(rigfarm.UsageError, reference.check, "flawed", **{limit: value})


@pytest.mark.parametrize(
    "flag",
    [
        {"fps": 0},
        {"fps": math.nan},
        {"fps": 1e12},
        {"size": 0},
        {"size": 10**6},
        {"size": 8192, "fps": 1000},
        {"supersample": 0},
        {"supersample": 1000},
        {"viewport": (0, 0, 0, 0)},
        {"viewport": (math.nan, 0, 9, 9)},
        {"background": "mauvish"},
        {"view": "askew"},
        {"play": "hop,hop", "mix": math.nan},
    ],
    ids=str,
)
def test_a_drawing_that_makes_no_sense_is_refused(flag):
    refusal(rigfarm.UsageError, rigfarm.open("answer").render, **flag)


@pytest.mark.parametrize(
    "flag", [{"threads": 0}, {"threads": 10**6}, {"backend": "tpu"}, {"measures": "most"}, {"fps": math.nan}], ids=str
)
def test_a_reference_that_makes_no_sense_is_refused(flag):
    refusal(rigfarm.UsageError, rigfarm.Reference, "frames/hop", **flag)


def test_a_misspelt_keyword_or_a_wrong_type_is_a_type_error(reference, specs):
    refusal(TypeError, rigfarm.Reference, "frames", skins="a")
    refusal(TypeError, rigfarm.open("answer").render, fsp=3)
    refusal(TypeError, reference.check, "answer", max_drfit=3)
    refusal(TypeError, reference.score, 17)
    refusal(TypeError, reference.score_many, specs[0])


def test_a_doubt_is_a_warning(command):
    command("build answer --pack --out built")
    atlas = Path("built/skeleton.atlas")
    atlas.write_text(atlas.read_text().replace("size: ", "size: 1", 1))
    with pytest.warns(rigfarm.RigWarning, match="regions are placed by the size it says"):
        rigfarm.open("built").render(size=16)
