"""What must hold of the committed notebooks together. Each is run by tools/strict_nbval.py."""

import ast
import re
import statistics
from urllib.parse import unquote

import pytest

from tools import contents, pairs
from tools.contents import FIGURES

each_notebook = pytest.mark.parametrize("source", contents.sources(), ids=lambda path: path.stem)


def lesson_cells(source):
    """The code cells that a reader sees unfolded."""
    cells = pairs.code_cells(pairs.read_source(source))
    return [cell for cell in cells if not pairs.FOLDS.keys() & pairs.tags(cell)]


def nodes(cells):
    return [node for cell in cells for node in ast.walk(ast.parse(cell.source))]


def names(cells, context):
    found = (node for node in nodes(cells) if isinstance(node, ast.Name))
    return {node.id for node in found if isinstance(node.ctx, context)}


def anchors(source):
    """The ids that Jupyter gives to a notebook's headings."""
    headings = re.findall(r"^#+ (.+)", pairs.prose(pairs.read_source(source)), re.MULTILINE)
    return {heading.replace(" ", "-") for heading in headings}


@each_notebook
def test_it_has_been_built_and_has_one_parameters_cell_if_it_has_code(source):
    cells = pairs.code_cells(pairs.read_executed(source))
    assert sum("parameters" in pairs.tags(cell) for cell in cells) == bool(cells)


@each_notebook
def test_its_title_is_plain_text(source):
    notebook = pairs.read_source(source)
    assert notebook.cells[0].source.startswith("# ")
    assert not re.search(r"[$\\`<]", pairs.title(notebook))


@each_notebook
def test_its_links_and_their_anchors_lead_somewhere(source):
    prose, broken = pairs.prose(pairs.read_source(source)), []
    for file, anchor in re.findall(r"\]\(([\w./-]+\.[a-z]+|(?=#))(?:#([^)]*))?\)", prose):
        target = source.parent / (file or source.name)
        if target.suffix == ".ipynb":
            target = target.resolve().with_suffix(".py")
            is_found = target in contents.sources()
        else:
            is_found = target.exists()
        if not is_found or (
            anchor and target.suffix == ".py" and unquote(anchor) not in anchors(target)
        ):
            broken.append(f"{file}#{anchor}")
    assert broken == []


@each_notebook
def test_claims_are_made_only_in_check_cells(source):
    lesson = lesson_cells(source)
    assert [ast.unparse(node) for node in nodes(lesson) if isinstance(node, ast.Assert)] == []
    assert "claim" not in names(lesson, ast.Load)
    for cell in pairs.code_cells(pairs.read_source(source)):
        assert "check" not in pairs.tags(cell) or "claim" in names([cell], ast.Load), cell.source


@each_notebook
def test_no_lesson_cell_needs_a_folded_one(source):
    lesson = lesson_cells(source)
    folded = [cell for cell in pairs.code_cells(pairs.read_source(source)) if cell not in lesson]
    arguments = {node.arg for node in nodes(lesson) if isinstance(node, ast.arg)}
    defined_out_of_sight = names(folded, ast.Store) - names(lesson, ast.Store) - arguments
    assert defined_out_of_sight & names(lesson, ast.Load) == set()


def test_the_median_lesson_cell_is_at_most_six_lines():
    cells = [cell for source in contents.sources() for cell in lesson_cells(source)]
    lengths = [sum(map(bool, cell.source.splitlines())) for cell in cells]  # not counting blanks
    assert statistics.median(lengths) <= 6


@each_notebook
def test_every_figure_has_alt_text_and_every_solution_shows_its_output(source):
    for cell in pairs.code_cells(pairs.read_executed(source)):
        if pairs.images(cell.outputs) or pairs.is_slider(cell):
            assert len(cell.metadata.get("alt", "").split()) >= 4, cell.source
        assert cell.outputs or "solution" not in pairs.tags(cell), cell.source


def test_each_file_in_figures_comes_from_exactly_one_notebook():
    written = [
        name
        for source in contents.sources()
        for name in pairs.read_executed(source).metadata.figures
    ]
    assert sorted(written) == sorted(path.name for path in FIGURES.glob("[!.]*"))


@each_notebook
def test_no_output_hides_its_middle(source):
    # nbval would pass on any change to what NumPy or pandas leaves out of a long table.
    for output in pairs.all_outputs(pairs.read_executed(source)):
        text = output.get("text") or output["data"].get("text/plain", "")
        assert not re.search(r"\s\.\.\.[,\s]", text), text
