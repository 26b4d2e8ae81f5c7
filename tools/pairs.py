"""A notebook's two halves: the .py that is its source and the executed .ipynb built from it."""

import ast
import base64
import hashlib
import json
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

SLIDER_TAG = "nbval-skip"
SLIDER_NOTE = "*A slider appears here when you run this notebook, with `make lab`.*"


class NotebookError(Exception):
    """A fault in a notebook, or in how it was asked for, that its message explains in full."""


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def all_outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def images(outputs: list[NotebookNode]) -> list[bytes]:
    found = (output.get("data", {}).get("image/png") for output in outputs)
    return [base64.b64decode(image) for image in found if image]


def fingerprint(notebook: NotebookNode) -> str:
    """A digest of what an author writes, and of nothing that running the notebook adds."""
    written = [(cell.cell_type, cell.source.strip(), tags(cell)) for cell in notebook.cells]
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:16]


def read_source(source: Path) -> NotebookNode:
    """The unexecuted notebook in a .py half, with ids and metadata that never vary."""
    notebook = jupytext.read(source, fmt="py:percent")
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    notebook.metadata = nbformat.from_dict(
        {
            "built_from": fingerprint(notebook),
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python", "pygments_lexer": "ipython3"},
        }
    )
    return notebook


def read_executed(source: Path) -> NotebookNode:
    return nbformat.read(source.with_suffix(".ipynb"), as_version=4)


def parameter_names(notebook: NotebookNode) -> list[str]:
    """The names that the cell tagged `parameters` assigns."""
    return [
        node.id
        for cell in code_cells(notebook)
        if "parameters" in tags(cell)
        for node in ast.walk(ast.parse(cell.source))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]


def refuse_to_lose_edits(source: Path) -> None:
    """Raise if the .ipynb holds an edit that its .py lacks.

    File times can't tell, since a clone resets them. The .ipynb records what it was built from.
    """
    executed = source.with_suffix(".ipynb")
    if not executed.exists():
        return
    notebook = read_executed(source)
    known = (notebook.metadata.get("built_from"), fingerprint(read_source(source)))
    if fingerprint(notebook) not in known:
        raise NotebookError(
            f"{executed.name} has been edited and differs from {source.name}, so both are left "
            f"as they are.\nTo keep the .ipynb:  jupytext --to py:percent {executed}"
            f"\nTo keep the .py:     rm {executed}"
        )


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


def copy_outputs(executed: NotebookNode, notebook: NotebookNode) -> None:
    """Give `notebook` the outputs of a run of it, and nothing that differs from run to run."""
    outputs = {cell.id: join_streams(cell.outputs) for cell in code_cells(executed)}
    for count, cell in enumerate(code_cells(notebook), start=1):
        cell.execution_count = count
        cell.outputs = outputs[cell.id]
        cell.metadata = NotebookNode({"tags": tags(cell)} if tags(cell) else {})
        if SLIDER_TAG in tags(cell):  # a widget has random ids, and is blank without a kernel
            cell.outputs = [nbformat.v4.new_output("display_data", {"text/markdown": SLIDER_NOTE})]
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
