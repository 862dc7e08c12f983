"""The course as someone gets it who has no checkout: from a wheel, or from a git URL."""

import json
import os
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest

from tests.cli.test_edition import leaks

pytestmark = pytest.mark.slow

# ASCII is the only encoding that every system offers besides UTF-8, and the least forgiving.
PLAIN_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture(scope="module")
def wheel(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, root]
    subprocess.run(build, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    venv = tmp_path_factory.mktemp("user") / "my tools"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "-q", wheel], check=True)
    return venv / "bin"


def environment(home):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return kept | {"HOME": str(home), "PATH": os.defpath, "JUPYTER_RUNTIME_DIR": str(home / "run")}


@contextmanager
def lab(programs, home, folder):
    """What JupyterLab lists in a folder, once `course lab` has started it."""
    command = [programs / "course", "lab", folder, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, cwd=home, env=environment(home)) as server:

        def listing(path):
            for _ in range(1200):
                assert server.poll() is None
                try:
                    [file] = home.glob(f"run/jpserver-{server.pid}.json")
                    info = json.loads(file.read_bytes())
                    connection = HTTPConnection("127.0.0.1", info["port"])
                    connection.request("GET", f"/api/contents/{path}?token={info['token']}")
                    return {item["name"] for item in json.load(connection.getresponse())["content"]}
                except (ValueError, ConnectionError):  # not up yet
                    time.sleep(0.1)
            pytest.fail("JupyterLab did not start")

        try:
            yield listing
        finally:
            server.terminate()


def test_the_wheel_holds_no_solutions(wheel, root, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    assert (tmp_path / "course_lib/edition/exercises/a1_graphs/a1_graphs.ipynb").exists()
    assert list(leaks(tmp_path, root)) == []


def test_lab_opens_the_course_and_an_upgrade_keeps_the_work(programs, root, tmp_path):
    folder = tmp_path / "mon cours é"
    with lab(programs, tmp_path, folder) as listing:
        assert listing("notebooks") == {path.name for path in root.glob("notebooks/*.ipynb")}
    work = folder / "exercises/a1_graphs/a1_graphs.ipynb"
    mine = work.read_bytes().replace(b"# YOUR CODE HERE", b"# my answer")
    work.write_bytes(mine)
    upgrade = [programs / "pip", "install", "-q", "--force-reinstall", "--no-deps"]
    subprocess.run([*upgrade, f"git+{root.as_uri()}"], check=True)
    with lab(programs, tmp_path, folder) as listing:
        assert "a1_graphs" in listing("exercises")
    assert b"# my answer" in work.read_bytes() == mine


def test_it_works_under_an_ascii_locale(programs, root, tmp_path):
    def course(*words):
        settings = environment(tmp_path) | PLAIN_LOCALE
        return subprocess.run([programs / "course", *words], env=settings, capture_output=True)

    assert course("bundle", tmp_path / "course").returncode == 0
    assert course("validate", root / "solutions/a1_graphs/a1_graphs.ipynb").returncode == 0
    lesson = course("validate", tmp_path / "course/notebooks/05_races.ipynb")
    assert lesson.stdout.count(b"not attempted") == 3
