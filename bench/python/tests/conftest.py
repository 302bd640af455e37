"""The ladder's rungs as inputs, and the command as the judge. RIGFARM names a binary to use in place of the package's."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rigfarm

LADDER = Path(__file__).parents[3] / "reference"


@pytest.fixture
def ladder():
    return LADDER


@pytest.fixture(autouse=True)
def chick(tmp_path, monkeypatch):
    """Each test runs in its own copy of the first rung."""
    folder = shutil.copytree(LADDER / "1-chick", tmp_path / "chick")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def reference():
    return rigfarm.Reference("frames", images="images")


@pytest.fixture
def specs():
    return tuple(json.loads(Path("flawed", name).read_text()) for name in ["rig.json", "motion.json"])


@pytest.fixture
def command():
    program = [os.environ["RIGFARM"]] if "RIGFARM" in os.environ else [sys.executable, "-m", "rigfarm"]

    def run(line, status=0):
        done = subprocess.run([*program, *line.split()], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout

    return run
