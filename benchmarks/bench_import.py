"""Starting Python and importing the package."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.harness import Comparison, compare


def run() -> Iterator[Comparison]:
    """Time a new process for each import."""

    def load(module: str) -> None:
        subprocess.run([sys.executable, "-c", f"import {module}"], check=True)

    ours, peer = (lambda: load("imlib")), (lambda: load("scipy.stats"))
    yield compare("`import imlib`", ours, "`import scipy.stats`", peer, target=1)
