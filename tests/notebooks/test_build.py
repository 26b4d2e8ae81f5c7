"""`make` and `make rerun`."""

import pytest

from tools import pairs


def test_a_second_build_changes_no_byte(project):
    before = project.results()
    assert "demo.ipynb figures/table.csv" in project.tool("build", "demo").stdout
    assert project.results() == before
    assert b"injected" not in before["demo.ipynb"]
    assert b"model_id" not in before["demo.ipynb"]


def test_only_what_changed_is_built(project):
    (project.root / "notebooks/other.py").write_text("# %%\nprint(1)\n")
    assert "demo" not in project.tool("build").stdout
    (project.root / "figures/table.csv").unlink()
    assert "other" not in project.tool("build").stdout
    assert "table.csv" in project.results()
    assert "up to date" in project.tool("build").stdout


def test_a_change_to_imlib_runs_the_notebooks_again(project):
    (project.root / "imlib").mkdir()
    (project.root / "imlib/new.py").write_text("x = 1\n")
    assert "demo.ipynb" in project.tool("build").stdout


def test_an_edit_to_the_ipynb_alone_is_kept(project):
    project.edit("notebooks/demo.ipynb", "A parabola", "My notes")
    before = project.results()
    run = project.tool("build")
    assert run.returncode == 1
    assert "demo.ipynb has been edited" in run.stdout
    assert project.results() == before


@pytest.mark.parametrize("halves", [[".py"], [".py", ".ipynb"]])
def test_an_edit_that_the_py_has_may_be_built(project, halves):
    for half in halves:
        project.edit(f"notebooks/demo{half}", "A parabola", "My notes")
    assert pairs.refuse_to_lose_edits(project.root / "notebooks/demo.py") is None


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


def test_rerun_leaves_the_committed_results_alone(project):
    before = project.results()
    assert project.tool("rerun", "demo", "-p", "seed=7", "ends=(2,3)").returncode == 0
    folder = project.root / "build/rerun/demo"
    assert (folder / "table.csv").read_text() == "seed,share\n7,0.9512\n"
    printed = pairs.join_streams(pairs.all_outputs(pairs.read_executed(folder / "demo.py")))
    assert printed[0].text == "answer 48\n(2, 3)\n"
    assert project.results() == before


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
