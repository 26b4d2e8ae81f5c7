"""`make` from scratch, against as many notebooks that only import imlib and pyplot."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Comparison

ROOT = Path(__file__).parents[1]
EMPTY_NOTEBOOK = "# %%\nimport matplotlib.pyplot as plt\n\nimport imlib\n"


def time_make(*, empty: bool) -> tuple[int, float]:
    """The number of notebooks and the seconds that `make` takes, in a copy of the project."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in ["imlib", "notebooks", "tools"]:
            shutil.copytree(
                ROOT / name, copy / name, ignore=shutil.ignore_patterns("*.ipynb", ".*")
            )
        shutil.copy(ROOT / "Makefile", copy)
        sources = list(copy.glob("notebooks/**/*.py"))
        if empty:
            for source in sources:
                source.write_text(EMPTY_NOTEBOOK)
        start = time.perf_counter()
        command = ["make", f"PY={sys.executable}"]
        subprocess.run(command, cwd=copy, check=True, stdout=subprocess.DEVNULL)
        return len(sources), time.perf_counter() - start


def run():
    # One run of each: it is long, and already a sum over many notebooks.
    count, floor = time_make(empty=True)
    _, ours = time_make(empty=False)
    peer = f"{count} notebooks that only import imlib and pyplot"
    yield Comparison("`make` from scratch", ours, peer, floor, target=1 / 3)
