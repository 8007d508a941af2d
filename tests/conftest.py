import os
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from cppkit.cli import main
from tests.toy_plugin import install_toy

pytest_plugins = ["tests.browsing"]

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

# Tests run side by side on tiny models, where more threads only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """No test reads or fills the user's cache."""
    monkeypatch.setenv("CPPKIT_CACHE", str(tmp_path / "cppkit-cache"))


@pytest.fixture(autouse=True)
def unbounded_output(monkeypatch):
    """xdist's workers inherit a COLUMNS from readline, at which tables would be split."""
    monkeypatch.delenv("COLUMNS", raising=False)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which is no part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("CPPKIT_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("set CPPKIT_TEST_DATA to a folder with the real data sets")
    return folder


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs `cppkit ...` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Outcome(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """The module of tests/toy_plugin.py, installed."""
    monkeypatch.syspath_prepend(install_toy(tmp_path / "site"))
    monkeypatch.delitem(sys.modules, "toy_planners", raising=False)
    return import_module("toy_planners")
