"""Opening and saving through Jupyter's contents API, with the settings of `make lab`."""

import copy
import json
import os
import shutil
import time

import jupytext
import nbformat
import pytest
from jupyter_server.services.contents.largefilemanager import LargeFileManager
from nbformat.sign import MemorySignatureStore, NotebookNotary

from tools import contents, lab, pairs

REAL_NOTEBOOKS = contents.NOTEBOOKS
Manager = jupytext.build_sync_jupytext_contents_manager_class(LargeFileManager)


@pytest.fixture
def server(project, monkeypatch):
    monkeypatch.setattr(contents, "NOTEBOOKS", project.root / "notebooks")
    monkeypatch.setattr(contents, "PERSONAL", project.root / "my_notebooks")
    notary = NotebookNotary(secret=b"test", store_factory=MemorySignatureStore)
    manager = Manager(root_dir=str(project.root), notary=notary)
    manager.register_pre_save_hook(lab.before_saving)
    return manager


def open_notebook(server, path="notebooks/demo.ipynb"):
    """The notebook as JupyterLab holds it once its kernel has started."""
    later = time.time() + 3600  # as after `make`, or `git checkout` of this half alone
    os.utime(os.path.join(server.root_dir, path), (later, later))
    notebook = copy.deepcopy(server.get(path)["content"])
    notebook.metadata.kernelspec.display_name = "Python 3 (ipykernel)"
    notebook.metadata.language_info.version = "3.99.0"
    return notebook


def save(server, notebook, path="notebooks/demo.ipynb"):
    server.save({"type": "notebook", "content": json.loads(json.dumps(notebook))}, path)


def run_twice(notebook):
    for cell in pairs.code_cells(notebook):
        cell.execution_count += 10
        if pairs.is_slider(cell):
            widget = {"application/vnd.jupyter.widget-view+json": {"model_id": "0123"}}
            cell.outputs = [nbformat.v4.new_output("display_data", widget)]
    notebook.cells.append(nbformat.v4.new_code_cell())


def test_opening_and_saving_changes_no_notebook_of_the_project(project, server):
    shutil.copytree(REAL_NOTEBOOKS, contents.NOTEBOOKS, dirs_exist_ok=True)
    for source in contents.sources():
        halves = [source, source.with_suffix(".ipynb")]
        before = [half.read_bytes() for half in halves]
        path = halves[1].relative_to(project.root).as_posix()
        save(server, open_notebook(server, path), path)
        assert [half.read_bytes() for half in halves] == before, path


def test_make_undoes_a_run_and_a_save(project, server):
    before = project.results()
    notebook = open_notebook(server)
    run_twice(notebook)
    save(server, notebook)
    saved = project.results()
    assert saved["demo.py"] == before["demo.py"]
    assert saved["demo.ipynb"] != before["demo.ipynb"] and b"model_id" not in saved["demo.ipynb"]
    assert project.tool("build").returncode == 0
    assert project.results() == before


def test_an_edit_in_lab_and_then_one_in_the_py_are_both_built(project, server):
    notebook = open_notebook(server)
    notebook.cells[1].source = notebook.cells[1].source.replace("seed = 1", "seed = 2")
    save(server, notebook)
    project.edit("notebooks/demo.py", "ends = (0, 1)", "ends = (0, 9)")
    run = project.tool("build")
    assert run.returncode == 0 and "edited" not in run.stdout
    figure = pairs.read_executed(project.root / "notebooks/demo.py").cells[2]
    assert figure.outputs[0].text == "answer 43\n(0, 9)\n"
    assert figure.metadata.alt == "A line that bends at ψ = 1."
    assert b"hidden" not in project.results()["demo.py"]


def test_saving_keeps_an_edit_that_another_editor_made_to_the_ipynb(project, server):
    project.edit("notebooks/demo.ipynb", "A parabola", "My notes")
    save(server, open_notebook(server))
    (kept,) = project.root.glob("my_notebooks/*")
    assert "My notes" in kept.read_text(encoding="utf-8")


def test_an_edit_to_an_unpaired_notebook_is_known_to_be_missing_from_the_py(project, server):
    notebook = open_notebook(server)
    notebook.metadata.jupytext = {"formats": "ipynb"}
    notebook.cells[0].source = "# My notes"
    save(server, notebook)
    assert pairs.has_edits_of_its_own(project.root / "notebooks/demo.py")


def test_the_py_is_saved_as_typed_in_a_text_editor(project, server):
    save(server, open_notebook(server))
    text = project.results()["demo.py"].decode().replace("\n\n\n# %%", "\n\n# %%")
    server.save({"type": "file", "format": "text", "content": text}, "notebooks/demo.py")
    assert project.results()["demo.py"].decode() == text
