"""Save a widget as its picture. Without its kernel, JupyterLab would show it as an error."""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
OPTION = f"--ContentsManager.pre_save_hook={__name__}.before_saving"


def keep_pictures(notebook: dict[str, Any]) -> None:
    """Take the widget out of each output that also has a picture."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                output["data"].pop(WIDGET_VIEW, None)


def before_saving(model: dict[str, Any], **_: object) -> None:
    """Jupyter's hook. It changes what goes into the file; the open page keeps its widgets."""
    if model.get("type") == "notebook":
        keep_pictures(model["content"])
