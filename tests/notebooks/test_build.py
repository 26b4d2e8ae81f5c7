"""`make` and `make rerun`."""

import base64
import shutil

import nbformat
import pytest

from tools import notebooks, pairs


def test_a_second_build_changes_no_byte(project):
    before = project.results()
    assert "demo.ipynb figures/table.csv" in project.tool("build", "demo").stdout
    assert project.results() == before
    assert b"injected" not in before["demo.ipynb"]
    assert b"model_id" not in before["demo.ipynb"]


def test_only_what_changed_is_built(project):
    (project.root / "notebooks/other.py").write_text("# %%\nprint(1)\n")
    project.edit("notebooks/contents.toml", "demo = []", "demo = []\nother = []")
    assert "demo" not in project.tool("build").stdout
    (project.root / "figures/table.csv").unlink()
    assert "other" not in project.tool("build").stdout
    assert "table.csv" in project.results()
    assert "up to date" in project.tool("build").stdout


def test_a_change_to_imlib_runs_the_notebooks_again(project):
    (project.root / "imlib").mkdir()
    (project.root / "imlib/new.py").write_text("x = 1\n")
    assert "demo.ipynb" in project.tool("build").stdout


def test_a_reader_s_copy_is_built_only_by_name_and_never_writes_to_figures(project):
    shutil.copy(project.root / "notebooks/demo.py", project.root / "notebooks/demo-Copy1.py")
    project.edit("notebooks/demo-Copy1.py", "seed = 1", "seed = 2")
    before = project.results()
    assert "up to date" in project.tool("build").stdout
    assert project.tool("build", "demo-Copy1").returncode == 0
    after = project.results()
    assert b"answer 43" in after.pop("demo-Copy1.ipynb")
    assert after == before


def test_tags_fold_cells_and_alt_text_reaches_the_figure(project):
    _, figure, *_, check, solution = pairs.code_cells(
        pairs.read_executed(project.root / "notebooks/demo.py")
    )
    assert figure.outputs[-1].metadata["image/png"]["alt"] == "A line that bends at ψ = 1."
    assert check.metadata.jupyter == {"source_hidden": True}
    assert solution.metadata.jupyter == {"source_hidden": True, "outputs_hidden": True}
    assert len(pairs.images(solution.outputs)) == 1


def test_results_that_differ_invisibly_are_kept(project):
    source = project.root / "notebooks/demo.py"
    notebook = pairs.read_executed(source)
    data = notebook.cells[2].outputs[-1].data
    data["image/png"] = base64.b64encode(base64.b64decode(data["image/png"]) + b"\0").decode()
    nbformat.write(notebook, source.with_suffix(".ipynb"))
    project.edit("figures/table.csv", "0.9512", "0.95120000001")
    before = project.results()
    assert "demo.ipynb" in project.tool("build").stdout
    assert project.results() == before


def test_an_edit_to_the_ipynb_alone_reaches_the_py(project):
    project.edit("notebooks/demo.ipynb", "41 + seed", "51 + seed")
    assert "its edits are copied to demo.py" in project.tool("build").stdout
    results = project.results()
    assert b"51 + seed" in results["demo.py"] and b"answer 52" in results["demo.ipynb"]
    assert results["demo.py"].startswith(b"# %% [markdown]") and b"hidden" not in results["demo.py"]
    assert pairs.faults(project.root / "notebooks/demo.py") == []


def test_different_edits_to_the_two_halves_are_both_kept(project):
    project.edit("notebooks/demo.ipynb", "A parabola", "My notes")
    project.edit("notebooks/demo.py", "41 + seed", "51 + seed")
    edited = project.results()["demo.ipynb"]
    run = project.tool("build")
    (copy,) = project.root.glob("my_notebooks/*")
    assert f"is kept as my_notebooks/{copy.name}" in run.stdout
    assert copy.read_bytes() == edited
    assert b"answer 52" in project.results()["demo.ipynb"]


@pytest.mark.parametrize("halves", [[".py"], [".py", ".ipynb"]])
def test_an_edit_that_the_py_has_may_be_built(project, halves):
    for half in halves:
        project.edit(f"notebooks/demo{half}", "A parabola", "My notes")
    assert not pairs.has_edits_of_its_own(project.root / "notebooks/demo.py")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("print(ends)", "import warnings; warnings.warn('careful')", "UserWarning: careful"),
        ("height=(0.5, 2.0)", "height=[0]", "ZeroDivisionError"),
    ],
)
def test_a_warning_or_a_broken_slider_fails_and_writes_nothing(project, old, new, message):
    project.edit("notebooks/demo.py", "0.9512", "0.5")
    project.edit("notebooks/demo.py", old, new)
    before = project.results()
    run = project.tool("build")
    assert run.returncode == 1
    assert message in run.stdout
    assert project.results() == before


def test_rerun_leaves_the_committed_results_alone(project, tmp_path, monkeypatch):
    long_path = tmp_path / ("long" * 30)  # too long to hold a socket
    long_path.mkdir()
    monkeypatch.setenv("TMPDIR", str(long_path))
    before = project.results()
    assert project.tool("rerun", "demo", "-p", "seed=7e0", "ends=(2,3)").returncode == 0
    folder = project.root / "build/rerun/demo"
    assert (folder / "table.csv").read_text() == "seed,share\n7,0.9512\n"
    printed = pairs.join_streams(pairs.all_outputs(pairs.read_executed(folder / "demo.py")))
    assert printed[0].text == "answer 48\n(2, 3)\n"
    assert project.results() == before

    assert project.tool("rerun", "demo", "-p", "seed=text").returncode == 1
    assert not (folder / "table.csv").exists()


def test_a_false_claim_is_reported_by_rerun_and_fails_reseed(project):
    run = project.tool("rerun", "demo", "-p", "seed=13")
    assert run.returncode == 0 and "This does not hold: The seed is lucky." in run.stdout
    run = project.tool("reseed", "13")
    assert run.returncode == 1 and "AssertionError: The seed is lucky." in run.stdout


@pytest.mark.parametrize(
    ("default", "value", "expected"),
    [(5, 1e4, "10000"), (5, 2.5, "2.5"), (0.5, 1e1, "10.0"), ([2, 5], (1e2, 3), "(100, 3)")],
)
def test_a_parameter_is_whole_where_its_default_is(default, value, expected):
    assert repr(notebooks.like(default, value)) == expected


@pytest.mark.parametrize(
    "name", ["3_correlation", "paper/3_correlation", "notebooks/paper/3_correlation.ipynb"]
)
def test_a_notebook_is_found_by_any_end_of_its_path(name):
    assert notebooks.source_path(name) == notebooks.NOTEBOOKS / "paper/3_correlation.py"


def test_a_misspelt_parameter_is_an_error(project):
    run = project.tool("rerun", "demo", "-p", "sede=7")
    assert run.returncode == 1
    assert "no parameter 'sede'; it has seed, ends, output_dir" in run.stdout


def test_sliders_do_not_hang_the_build(project):
    # Each is a chance for papermill to miss the kernel's reply, if it mimics the widget's output.
    slider = '\n# %% tags=["nbval-skip"]\ninteract(lambda a=1: print(a), a=(0, 2))\n'
    source = "# %%\nfrom ipywidgets import interact\n" + 200 * slider
    (project.root / "notebooks/sliders.py").write_text(source)
    assert project.tool("build", "sliders").returncode == 0
