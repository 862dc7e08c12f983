"""`course bundle`"""

from pathlib import Path

from course_lib.cli.edition import edition, write_edition


def run(folder: Path, only: list[str] | None) -> None:
    if (folder / "solutions").exists():
        raise ValueError(f"{folder} holds solutions/, so it cannot be handed out. Choose another.")
    files = edition(only)
    write_edition(files, folder)
    count = sum(name.endswith(".ipynb") for name in files)
    print(f"{folder} holds {count} notebooks from this release. Students run: python start.py")
