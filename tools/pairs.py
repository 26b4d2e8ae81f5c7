"""A notebook's two halves: the .py that is its source and the executed .ipynb built from it."""

import ast
import base64
import contextlib
import hashlib
import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode

from tools import compare, contents

SLIDER_TAG = "nbval-skip"
SLIDER_NOTE = "*A slider appears here when you run this notebook, with `make lab`.*"
# What JupyterLab folds away in a cell with each tag. A check's output says when a claim is false.
FOLDS: dict[str, dict[str, Any]] = {
    "check": {"jupyter": {"source_hidden": True}},
    "solution": {"jupyter": {"source_hidden": True, "outputs_hidden": True}, "collapsed": True},
}


class NotebookError(Exception):
    """A fault in a notebook, or in how it was asked for, that its message explains in full."""


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def is_slider(cell: NotebookNode) -> bool:
    return SLIDER_TAG in tags(cell)


def prose(notebook: NotebookNode) -> str:
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def title(notebook: NotebookNode) -> str:
    return prose(notebook).partition("\n")[0].removeprefix("# ")


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def all_outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def images(outputs: list[NotebookNode]) -> list[bytes]:
    found = (output.get("data", {}).get("image/png") for output in outputs)
    return [base64.b64decode(image) for image in found if image]


def written_metadata(cell: NotebookNode) -> dict[str, Any]:
    """The metadata that the .py half holds, as notebooks/jupytext.toml lists it."""
    return {key: cell.metadata[key] for key in ("tags", "alt") if cell.metadata.get(key)}


def fingerprint(notebook: NotebookNode) -> str:
    """A digest of what an author writes, and of nothing that running the notebook adds."""
    written = [
        (cell.cell_type, cell.source.strip(), tags(cell), *cell.metadata.get("alt", "").split())
        for cell in notebook.cells
        if cell.source.strip()
    ]
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:16]


def standardise(notebook: NotebookNode) -> None:
    """Drop the empty cells, and set ids and metadata that depend only on what the author wrote."""
    notebook.nbformat_minor = 5
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        metadata = written_metadata(cell)
        for tag in tags(cell):
            metadata |= FOLDS.get(tag, {})
        cell.metadata = nbformat.from_dict(metadata)
        for output in cell.get("outputs", []):
            if "alt" in metadata and images([output]):
                output.metadata.setdefault("image/png", {})["alt"] = metadata["alt"]
    notebook.metadata = nbformat.from_dict(
        {
            "built_from": fingerprint(notebook),
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python", "pygments_lexer": "ipython3"},
        }
    )


def read_source(source: Path) -> NotebookNode:
    """The unexecuted notebook in a .py half."""
    notebook = jupytext.read(source, fmt="py:percent")
    standardise(notebook)
    return notebook


def read_executed(source: Path) -> NotebookNode:
    return nbformat.read(source.with_suffix(".ipynb"), as_version=4)


def parameters(notebook: NotebookNode) -> dict[str, Any]:
    """What the cell tagged `parameters` assigns. A value that isn't a literal is given as None."""
    found: dict[str, Any] = {}
    cells = (cell for cell in code_cells(notebook) if "parameters" in tags(cell))
    for node in ast.walk(ast.parse("\n".join(cell.source for cell in cells))):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                with contextlib.suppress(ValueError):
                    found[name] = ast.literal_eval(value)
            case ast.Name(id=name, ctx=ast.Store()):
                found.setdefault(name, None)
    return found


def has_edits_of_its_own(source: Path) -> bool:
    """Whether the .ipynb may hold an edit that its .py lacks.

    File times can't tell, since a clone resets them. Instead `built_from` records the cells as they
    were when `make` or `make lab` last left both halves the same.
    """
    if not source.with_suffix(".ipynb").exists():
        return False
    notebook = read_executed(source)
    known = (notebook.metadata.get("built_from"), fingerprint(read_source(source)))
    return fingerprint(notebook) not in known


def set_aside(source: Path) -> str:
    """Copy the .ipynb to the reader's own folder, and return a sentence that says so."""
    executed = source.with_suffix(".ipynb")
    copy = contents.PERSONAL / f"{source.stem}-{fingerprint(read_executed(source))[:6]}.ipynb"
    contents.PERSONAL.mkdir(exist_ok=True)
    shutil.copyfile(executed, copy)
    return (
        f"{executed.name} has been edited and differs from {source.name}, which is used. "
        f"The .ipynb is kept as {os.path.relpath(copy)}."
    )


def reconcile(source: Path) -> str | None:
    """Make it safe to rebuild the .ipynb from the .py, and say what that took."""
    text = source.read_text(encoding="utf-8")
    if (trimmed := re.sub(r"(\n+# %%)+\s*\Z", "\n", text)) != text:  # Shift+Enter's empty cell
        source.write_text(trimmed, encoding="utf-8")
    if not has_edits_of_its_own(source):
        return None
    edited = read_executed(source)
    if edited.metadata.get("built_from") != fingerprint(read_source(source)):
        return set_aside(source)
    standardise(edited)
    for cell in edited.cells:
        cell.metadata = written_metadata(cell)
    edited.metadata.jupytext = {"notebook_metadata_filter": "-all"}
    jupytext.write(edited, source, fmt="py:percent")
    return f"Only {source.stem}.ipynb had been edited, so its edits are copied to {source.name}."


def complaints(outputs: list[NotebookNode]) -> list[str]:
    """The errors, warnings and other writing to stderr among some outputs."""
    errors = [f"{out['ename']}: {out['evalue']}" for out in outputs if "ename" in out]
    return errors + [out["text"] for out in outputs if out.get("name") == "stderr"]


def faults(source: Path) -> list[str]:
    """Why the .ipynb half isn't a clean run of the .py half, from top to bottom."""
    if not source.exists():
        return [f"{source.name} is missing."]
    notebook = read_executed(source)
    found = complaints(all_outputs(notebook))
    if fingerprint(notebook) != fingerprint(read_source(source)):
        found.append(f"{source.name} and its .ipynb are out of step.")
    counts = [cell.execution_count for cell in code_cells(notebook)]
    if counts != list(range(1, len(counts) + 1)):
        found.append(f"A cell was never run, or was run out of order: {counts}.")
    return found


def join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join consecutive pieces of printed text, which a kernel splits by the clock."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and "name" in output and output.name == joined[-1].get("name"):
            joined[-1] = NotebookNode(joined[-1], text=joined[-1].text + output.text)
        else:
            joined.append(output)
    return joined


def replace_sliders(notebook: NotebookNode) -> None:
    """Put a note in place of each slider, which has random ids and is dead without its kernel."""
    for cell in code_cells(notebook):
        if is_slider(cell):
            cell.outputs = [nbformat.v4.new_output("display_data", {"text/markdown": SLIDER_NOTE})]


def copy_outputs(executed: NotebookNode, notebook: NotebookNode) -> None:
    """Give `notebook` the outputs of a run of it, and nothing that differs from run to run."""
    outputs = {cell.id: join_streams(cell.outputs) for cell in code_cells(executed)}
    for count, cell in enumerate(code_cells(notebook), start=1):
        cell.execution_count = count
        cell.outputs = outputs[cell.id]
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    replace_sliders(notebook)
    standardise(notebook)


def keep_unchanged_images(notebook: NotebookNode, previous: NotebookNode) -> None:
    """Keep the old bytes of each figure that looks the same, as on another processor."""
    before = {cell.source: cell.outputs for cell in code_cells(previous)}
    for cell in code_cells(notebook):
        for old, new in zip(before.get(cell.source, []), cell.outputs, strict=False):
            both = images([old, new])
            if len(both) == 2 and not compare.png_difference(*both):
                new.data["image/png"] = old.data["image/png"]
