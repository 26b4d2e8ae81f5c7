"""What `make lab` does as JupyterLab saves, so that reading a notebook changes no file."""

from pathlib import Path
from typing import Any

import nbformat

from tools import contents, pairs

# Jupytext saves the .ipynb and then the .py. These are the .py halves whose cells have no edit.
unedited: set[Path] = set()


def before_saving(model: dict[str, Any], path: str, contents_manager: Any) -> None:
    """Jupyter's `pre_save_hook`: save a notebook of the project's in the form that `make` does."""
    file = Path(contents_manager.root_dir, path).resolve()
    if file in unedited:  # Jupytext would lay it out afresh, and add Shift+Enter's empty cell
        unedited.remove(file)
        model["content"] = file.read_text(encoding="utf-8")
    if model["type"] != "notebook" or file.suffix != ".ipynb":
        return
    notebook, source = nbformat.from_dict(model["content"]), file.with_suffix(".py")
    model["content"] = notebook
    pairs.replace_sliders(notebook)
    is_paired = notebook.metadata.get("jupytext", {}).get("formats") != "ipynb"
    if is_paired and source in contents.sources() and source.exists():
        figures = notebook.metadata.get("figures", [])
        pairs.standardise(notebook)
        notebook.metadata.figures = figures
        if file.exists():
            pairs.keep_unchanged_images(notebook, pairs.read_executed(source))
        if pairs.has_edits_of_its_own(source):  # JupyterLab showed the .py's cells, not these
            contents_manager.log.warning(pairs.set_aside(source))
        if pairs.fingerprint(notebook) == pairs.fingerprint(pairs.read_source(source)):
            unedited.add(source)
