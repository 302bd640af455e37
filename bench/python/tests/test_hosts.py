"""Threads, processes, Ctrl-C, notebooks and the command."""

import concurrent.futures
import html.parser
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import rigfarm

ATTEMPTS = ["answer", "faithful", "flawed"] * 3


def test_threads_share_a_reference(reference):
    expected = [reference.score(name) for name in ATTEMPTS]
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        check = pool.submit(reference.check, "flawed")
        assert list(pool.map(reference.score, ATTEMPTS)) == expected
    assert check.result().findings == reference.check("flawed").findings


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_processes_share_a_reference(reference, method):
    expected = [reference.score(name) for name in ATTEMPTS]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(reference.score, ATTEMPTS).get(120) == expected
        assert not pool.apply_async(reference.check, ["flawed"]).get(120).passed
        with pytest.raises(rigfarm.UsageError):
            pool.apply_async(reference.score, ["nowhere"]).get(120)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_card_after_a_fork_says_why_not(reference):
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(rigfarm.UsageError, match="spawn"):
        pool.apply_async(rigfarm.Reference, ["frames"], {"backend": "gpu"}).get(120)


@pytest.mark.skipif("RIGFARM_REQUIRE_GPU" not in os.environ, reason="there may be no adapter")
def test_a_card_gives_the_same_figures(reference):
    card = rigfarm.Reference("frames", images="images", backend="gpu")
    assert card.score_many(ATTEMPTS) == reference.score_many(ATTEMPTS)


def test_a_fit_in_a_temporary_folder_says_why_it_cannot_travel(reference):
    with pytest.raises(TypeError, match="out="):
        pickle.dumps(reference.fit("answer"))


def test_a_reference_outlasts_a_change_of_folder(reference, chick, monkeypatch):
    monkeypatch.chdir(chick.parent)
    assert pickle.loads(pickle.dumps(reference)).score(chick / "answer").score == 0


def test_ctrl_c_stops_a_job_that_would_take_hours():
    """The signal comes from a thread, which can run only if the job has let go of the GIL."""
    reference = rigfarm.Reference("frames", images="images", measures="all", backend="oracle")
    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        reference.score_many(["flawed"] * 20_000)
    assert reference.score("answer").score == 0


class Tags(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def test_a_notebook_gets_one_sandboxed_page(reference):
    for shown in [rigfarm.open("answer"), reference.check("flawed"), reference.fit("answer")]:
        ((tag, attributes),) = Tags(shown._repr_html_()).found
        assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
        assert attributes["srcdoc"] == shown.page()
        assert "data:image" in shown.page()


def test_the_package_is_the_command_too():
    def run(*words):
        return subprocess.run([sys.executable, "-m", "rigfarm", *words], capture_output=True, text=True)

    assert run("--version").stdout.split() == ["rigfarm", rigfarm.__version__]
    assert run("check", "flawed", "--frames", "frames", "--gate").returncode == 1
    assert run("frobnicate").returncode == 2
    assert run("render", "answer", "--out", "out", "--max", "16").returncode == 0
    assert Path("out/frames.json").exists()
