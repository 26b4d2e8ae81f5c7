"""What must hold of the committed notebooks together. Each is run by tools/strict_nbval.py."""

import re

import pytest

from tools import pairs
from tools.contents import FIGURES
from tools.contents import sources as all_sources

each_notebook = pytest.mark.parametrize("source", all_sources(), ids=lambda source: source.stem)


@each_notebook
def test_it_has_been_built_and_has_one_parameters_cell(source):
    cells = pairs.code_cells(pairs.read_executed(source))
    assert sum("parameters" in pairs.tags(cell) for cell in cells) == 1


@each_notebook
def test_its_links_lead_somewhere(source):
    cells = pairs.read_source(source).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    targets = re.findall(r"\]\(([\w./-]+\.[a-z]+)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (source.parent / target).exists()] == []


def test_each_file_in_figures_comes_from_exactly_one_notebook():
    written = [
        name for source in all_sources() for name in pairs.read_executed(source).metadata.figures
    ]
    assert sorted(written) == sorted(path.name for path in FIGURES.glob("[!.]*"))


@each_notebook
def test_no_output_hides_its_middle(source):
    # nbval would pass on any change to what NumPy or pandas leaves out of a long table.
    for output in pairs.all_outputs(pairs.read_executed(source)):
        text = output.get("text") or output["data"].get("text/plain", "")
        assert not re.search(r"\s\.\.\.[,\s]", text), text
