"""Draw the frames of every slider, for the site: `python -m tools.site.frames JOBS`."""

import shutil
import sys
from pathlib import Path

from tools import contents, pairs
from tools.kernels import execute
from tools.notebooks import digest, inputs, run_all


def folder(source: Path) -> Path:
    """Where a notebook's frames are kept. The site has a copy beside the notebook's page."""
    return contents.ROOT / "build" / "frames" / f"{source.stem}_frames"


def stamp(source: Path) -> Path:
    return folder(source).with_suffix(".stamp")


def is_due(source: Path) -> bool:
    cells = pairs.read_source(source).cells
    is_current = stamp(source).exists() and stamp(source).read_text() == digest(inputs(source))
    return any(map(pairs.is_slider, cells)) and not is_current


def draw(source: Path) -> str:
    """Run a notebook as far as its last slider, and save what each one shows."""
    notebook, read = pairs.read_source(source), digest(inputs(source))
    while not pairs.is_slider(notebook.cells[-1]):
        notebook.cells.pop()
    for number, cell in enumerate(filter(pairs.is_slider, notebook.cells)):
        target = str(folder(source) / f"{number}.json")
        cell.source += f"\nimport tools.sliders; tools.sliders.save_frames({target!r})"
    shutil.rmtree(folder(source), ignore_errors=True)
    folder(source).mkdir(parents=True)
    execute(notebook, {}, cwd=source.parent, strict=False)
    stamp(source).write_text(read)
    return f"{len(list(folder(source).glob('*.png')))} frames of {source.stem}"


if __name__ == "__main__":
    due = list(filter(is_due, contents.sources()))
    sys.exit(1 if due and run_all(draw, due, int(sys.argv[1])) else 0)
