"""A pytest plugin: nbval, and what nbval overlooks, in one run of each notebook.

    python -m pytest -p tools.strict_nbval notebooks/start_here.ipynb

nbval compares what each cell prints. This also compares the inline figures and the files in
figures/, moves the sliders, and checks that the .ipynb is a complete run of its .py.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import nbval.kernel
import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

from tools import compare, contents, pairs
from tools.kernels import kernel_environment, kernel_sockets, scratch_folder

MOVE_SLIDERS = "\nimport tools.sliders; tools.sliders.move_all()"


def pytest_configure(config: pytest.Config) -> None:
    config.option.nbval_current_env = True


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Pass over a reader's own files. pytest doesn't ask about a file that it was given by name."""
    if collection_path.is_file() and collection_path.is_relative_to(contents.NOTEBOOKS):
        return collection_path.with_suffix(".py") not in contents.sources() or None
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix == ".ipynb":
        return Notebook.from_parent(parent, path=file_path)
    return None


def fail_on(faults: list[str]) -> None:
    if faults:
        advice = "If the change is meant, run `make` and commit what it writes."
        pytest.fail("\n".join([*faults, advice]), pytrace=False)


class Cell(IPyNbCell):
    def runtest(self) -> None:
        if pairs.is_slider(self.cell):
            self.options.update(skip=False, check=False)
            self.cell.source += MOVE_SLIDERS
        if "parameters" in pairs.tags(self.cell):
            self.cell.source += f"\noutput_dir = {str(self.parent.output_dir)!r}"
        super().runtest()
        if complaints := pairs.complaints(self.test_outputs):
            self.raise_cell_error("Cell wrote to stderr", "\n".join(complaints))
        if self.options["check"]:
            committed, fresh = pairs.images(self.cell.outputs), pairs.images(self.test_outputs)
            for old, new in zip(committed, fresh, strict=False):  # nbval has counted them
                if difference := compare.png_difference(old, new):
                    self.raise_cell_error(f"Figure differs: {difference}")


class Notebook(IPyNbFile):
    def collect(self) -> Iterator[pytest.Item]:
        yield pytest.Function.from_parent(self, name="pair", callobj=self.check_pair)
        for cell in super().collect():
            arguments = {key: getattr(cell, key) for key in ("name", "cell_num", "cell", "options")}
            yield Cell.from_parent(self, **arguments)
        yield pytest.Function.from_parent(self, name="figures", callobj=self.check_figures)

    def setup(self) -> None:
        self.scratch = scratch_folder()
        scratch = Path(self.scratch.name)
        self.output_dir = scratch / "figures"
        self.output_dir.mkdir()
        manager = partial(nbval.kernel.KernelManager, **kernel_sockets(scratch))
        with (
            mock.patch.dict(os.environ, kernel_environment(scratch, strict=True)),
            mock.patch.object(nbval.kernel, "KernelManager", manager),
        ):
            super().setup()

    def teardown(self) -> None:
        super().teardown()
        self.scratch.cleanup()

    def check_pair(self) -> None:
        fail_on(pairs.faults(self.path.with_suffix(".py")))

    def check_figures(self) -> None:
        fresh = sorted(self.output_dir.iterdir())
        names, recorded = [path.name for path in fresh], self.nb.metadata.get("figures", [])
        faults = [] if names == recorded else [f"It wrote {names}, and used to write {recorded}."]
        for path in fresh:
            committed = self.config.rootpath / "figures" / path.name
            if difference := compare.file_difference(committed, path):
                faults.append(f"figures/{path.name} differs: {difference}.")
        fail_on(faults)
