"""The `course` commands that no other benchmark times, each on a small and a large input."""

import asyncio
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.store import Store
from course_lib.workflow import Approval, End, Engine, Step, Workflow

ROOT = Path(__file__).parents[1]
CLONE = "course_lib", "docs", "exercises", "explanations", "notebooks", "scripts", "solutions"
LAST = "a10_own_engine"


def course(folder: Path, *arguments: str, on: str = "") -> None:
    """Time the whole command, with Python's start."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "course_lib.cli", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    print(f"{f'course {arguments[0]}, {on}':58}{time.perf_counter() - began:6.2f} s", flush=True)


def fill_store(path: Path, instances: int) -> None:
    """Each instance has done one step, and waits for an approval."""
    nodes = [Step("check"), Approval("sign", after=["check"]), End("completed", after=["sign"])]
    workflow = Workflow("bench", [*nodes, End("rejected", after=["sign.rejected"])])

    async def run_all(engine: Engine) -> None:
        for number in range(instances):
            await engine.run(engine.start("/bench", str(number), {}).instance_id)

    with Store(path) as store, store.db.transaction():  # one commit, as this is not what is timed
        asyncio.run(run_all(Engine(store, workflow.bind(check=lambda context: 1))))


def main(top: Path) -> None:
    clone, edition = top / "clone", top / "edition"
    for name in CLONE:
        shutil.copytree(ROOT / name, clone / name)
    for file in filter(Path.is_file, ROOT.iterdir()):
        shutil.copy(file, clone)
    course(clone, "build", "a1", on="a1")
    course(clone, "build", on="all assignments")
    course(clone, "bundle", str(top / "part"), "--only", "a1", on="a1")
    course(clone, "bundle", str(edition), on="the whole course")
    course(clone, "gradescope", "a1", str(top / "a1.zip"), on="a1")
    course(clone, "gradescope", LAST, str(top / "a10.zip"), on="a10")
    course(edition, "progress", on="nothing begun")
    shutil.copytree(clone / "solutions", edition / "exercises", dirs_exist_ok=True)
    course(edition, "progress", on="every assignment done")
    for name in "a1", "a9", "a10":
        course(edition, "validate", name, on=f"the solution of {name}")
    for size in 10, 10_000:
        fill_store(top / f"{size}.db", size)
        course(top, "instances", f"{size}.db", on=f"{size:,} instances")
    course(clone, "new", "a11_bench", "repeats", on="a new assignment")
    course(clone, "new", "a9", "repeats", on="an exercise for a9")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
