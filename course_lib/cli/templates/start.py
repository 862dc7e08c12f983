"""Set the course up in .venv, if that is not done yet, and open it: python start.py"""

import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
PYTHON = HERE / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLED = HERE / ".venv" / "installed.txt"


def set_up() -> None:
    """Install again only when the folder has moved or the requirements have changed."""
    wanted = os.fsencode(HERE) + (HERE / "pyproject.toml").read_bytes()
    if INSTALLED.exists() and INSTALLED.read_bytes() == wanted:
        return
    print("Setting up. This needs the internet and a few minutes, the first time only.")
    venv.create(HERE / ".venv", with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", HERE]):
        sys.exit("The installation failed; pip's reason is above. Run this again to retry.")
    INSTALLED.write_bytes(wanted)


if __name__ == "__main__":
    if sys.hexversion < 0x030B0000:
        sys.exit("The course needs Python 3.11 or later, and this is " + sys.version.split()[0])
    set_up()
    words = sys.argv[1:]
    if not words or words[0].startswith("-"):
        words = ["lab", str(HERE), *words]
    try:
        sys.exit(subprocess.call([PYTHON, "-m", "course_lib.cli", *words]))
    except KeyboardInterrupt:
        sys.exit(130)
