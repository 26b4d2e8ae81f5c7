"""The notebook checks of `make test` pass on a clean build, and catch each kind of fault."""

import io
import re

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure

from tools import compare, pairs


def check(project):
    run = project.python("-m", "pytest", "-p", "tools.strict_nbval", "notebooks", "--color=no")
    return set(re.findall(r"^FAILED \S+::(Cell \d+|\w+)", run.stdout, re.MULTILINE)), run


def test_a_clean_build_passes_whatever_else_the_reader_keeps_beside_it(project):
    (project.root / "notebooks/mine.ipynb").write_text("not even a notebook")
    _, run = check(project)
    assert run.returncode == 0, run.stdout
    assert "8 passed" in run.stdout


def test_a_changed_number_and_a_changed_table_fail(project):
    project.edit("notebooks/demo.ipynb", "answer 42", "answer 43")
    project.edit("figures/table.csv", "0.9512", "0.9513")
    failed, run = check(project)
    assert failed == {"Cell 1", "figures"}
    assert "Cell outputs differ" in run.stdout
    assert "figures/table.csv differs: row 2" in run.stdout


def test_a_changed_figure_a_slider_that_breaks_at_its_end_and_a_pair_out_of_step_fail(project):
    project.edit("notebooks/demo.ipynb", "1 / height", "1.1 / height")
    project.edit("notebooks/demo.ipynb", "height=(0.5, 2.0)", "height=(0.0, 2.0)")
    failed, run = check(project)
    assert failed == {"pair", "Cell 1", "Cell 3", "Cell 5"}
    for message in ["out of step", "Figure differs", "ZeroDivisionError"]:
        assert message in run.stdout


def test_a_cell_never_run_is_a_fault(project):
    source = project.root / "notebooks/demo.py"
    assert pairs.faults(source) == []
    notebook = pairs.read_executed(source)
    notebook.cells[2].update(execution_count=None, outputs=[])
    nbformat.write(notebook, source.with_suffix(".ipynb"))
    assert pairs.faults(source) == [
        "A cell was never run, or was run out of order: [1, None, 3, 4, 5, 6]."
    ]


def picture(scale=1.0, colour="C0", style="-", title="Coverage 0.95", width=6):
    figure, png = Figure((width, 4)), io.BytesIO()
    axes = figure.subplots()
    x = np.linspace(0, 6, 200)
    axes.plot(x, scale * np.sin(x), color=colour, linestyle=style)
    axes.set(title=title, ylim=(-1.2, 1.2))
    figure.savefig(png, format="png")
    return png.getvalue()


def test_a_figure_may_move_by_less_than_a_pixel():
    assert picture(scale=1.002) != picture()
    assert compare.png_difference(picture(), picture(scale=1.002)) is None


@pytest.mark.parametrize(
    "change",
    [{"scale": 1.02}, {"colour": "C2"}, {"style": "--"}, {"title": "Coverage 0.91"}, {"width": 7}],
    ids=str,
)
def test_a_figure_may_not_change_visibly(change):
    assert compare.png_difference(picture(), picture(**change))


@pytest.mark.parametrize(
    ("fresh", "same"),
    [
        (b"r,0.9512000001,nan\n", True),
        (b"r,0.9513,nan\n", False),
        (b"r,0.9512,1\n", False),
        (b"rstar,0.9512,nan\n", False),
        (b"r,0.9512\n", False),
        (b"r,0.9512,nan\nr,0.9512,nan\n", False),
    ],
)
def test_a_table_may_change_only_by_rounding_error(fresh, same):
    assert (compare.csv_difference(b"r,0.9512,nan\n", fresh) is None) == same


def test_files_are_compared_by_their_kind(tmp_path):
    committed, fresh = tmp_path / "committed.png", tmp_path / "fresh.png"
    fresh.write_bytes(picture(scale=1.1))
    assert compare.file_difference(committed, fresh) == "it is missing"
    committed.write_bytes(picture())
    assert "pixels changed" in compare.file_difference(committed, fresh)
