"""`make env`, with shell scripts in the place of Python: nothing is installed."""

import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

RECENT = """#!/bin/sh
case "$2" in
  venv) echo venv >> log; rm -rf .venv; mkdir -p .venv/bin; cp "$0" .venv/bin/python;;
  pip) echo install >> log;;
esac
"""
OLD = '#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.6\n'
WITHOUT_PIP = '#!/bin/sh\n[ "$2" != "import pip" ]\n'
BROKEN = "#!/no/such/interpreter\n"


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def make(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "Makefile", tmp_path)
    for name in ("pyproject.toml", "constraints.txt", "log"):
        (tmp_path / name).touch()

    def run(python):
        script(tmp_path / "python", python)
        command = ["make", "env", "PYTHON=./python"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done, (tmp_path / "log").read_text().split()

    return run


@pytest.mark.parametrize("found", [None, OLD, BROKEN, WITHOUT_PIP])
def test_an_unusable_venv_is_made_anew_and_then_left_alone(make, tmp_path, found):
    if found:
        script(tmp_path / ".venv/bin/python", found)
        (tmp_path / ".venv/.installed").touch()
    assert make(RECENT)[1] == ["venv", "install"]
    done, log = make(OLD)  # with a good .venv, PYTHON plays no part
    assert (done.returncode, log) == (0, ["venv", "install"])


def test_too_old_a_python_is_named_and_makes_no_venv(make, tmp_path):
    done, _ = make(OLD)
    assert done.returncode
    assert "needs Python 3.11 or later. ./python is: Python 3.9.6" in done.stderr
    assert not (tmp_path / ".venv").exists()
