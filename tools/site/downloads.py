"""What a reader can take away from the site: a notebook, its files, and imlib to run it with."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

import imlib
from tools import contents, pairs

WHEEL = f"marginal_im-{imlib.__version__}-py3-none-any.whl"
COMMAND = f'pip install "./{WHEEL}[lab]"'
HOW_TO_RUN = (
    f"*This notebook needs imlib, whose wheel is on the page that the notebook came from. Install "
    f'it with* `{COMMAND}`*, or in a clone of the project with* `pip install ".[lab]"`*. '
    f"Don't use* `pip install imlib`*, which fetches an unrelated package.*"
)


def build_wheel(site: Path) -> None:
    """Put imlib on the site, since it is on no package index."""
    with tempfile.TemporaryDirectory() as copy:  # setuptools would keep stale modules in build/
        shutil.copytree(contents.ROOT / "imlib", Path(copy, "imlib"))
        for name in ["pyproject.toml", "README.md"]:
            shutil.copy(contents.ROOT / name, copy)
        options = ["-q", "--no-deps", "--no-build-isolation", "--no-index", "-w", str(site)]
        subprocess.run([sys.executable, "-m", "pip", "wheel", *options, copy], check=True)


def link(path: str) -> str:
    return f'<a href="{path}" download>{Path(path).name}</a>'


def offer(source: Path, beside_page: Path) -> str:
    """Save a notebook and its files beside its page, and return the HTML that links to them."""
    notebook, name = pairs.read_executed(source), f"{source.stem}.ipynb"
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell(HOW_TO_RUN, id="how-to-run"))
    beside_page.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, beside_page / name)
    for file in notebook.metadata.figures:
        shutil.copy(contents.FIGURES / file, beside_page)
    wheel = Path(os.path.relpath(contents.ROOT, source.parent), WHEEL).as_posix()
    files = ", ".join(map(link, notebook.metadata.figures))
    return (
        '<details class="downloads"><summary>Download this notebook</summary>'
        f"<p>Save {link(name)} and imlib, {link(wheel)}, in one folder. There, with Python 3.11 or "
        f"later, run:</p><pre>{COMMAND}&#10;jupyter lab {name}</pre>"
        + (f"<p>The files that it makes: {files}.</p>" if files else "")
        + "</details>"
    )
