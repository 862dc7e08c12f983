"""`course lab`"""

from pathlib import Path

from course_lib.cli.edition import RECORD, edition, write_edition
from course_lib.cli.saving import OPTION

# A widget's upload is one message. Over Tornado's default of 10 MiB it is dropped without a word.
MOST_UPLOAD = 200_000_000


def run(folder: Path | None, no_browser: bool, port: int | None) -> None:
    from jupyterlab.labapp import LabApp

    folder = folder or (Path() if Path(RECORD).exists() else Path("my-course"))
    write_edition(edition(), folder)
    print(f"Your copy of the course is in {folder.resolve()}")
    options = [f"--ServerApp.root_dir={folder.resolve()}", OPTION]
    first = min(folder.glob("notebooks/*.ipynb"), default=None)
    if first and not any(folder.glob("*/**/.ipynb_checkpoints")):  # later, resume where they were
        options.append(f"--LabApp.default_url=/lab/tree/notebooks/{first.name}")
    options += ["--no-browser"] * no_browser + [f"--port={port}"] * (port is not None)
    # Containers often have no user but root. The server still listens on loopback, with a token.
    options += ["--allow-root", "--ServerApp.log_level=INFO"]
    limit = {"websocket_max_message_size": MOST_UPLOAD}
    LabApp.initialize_server(options, tornado_settings=limit).start()
