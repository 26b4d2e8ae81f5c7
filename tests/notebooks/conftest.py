"""A miniature of the project, with one notebook, on which the tools can be tried and broken."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

NOTEBOOK = """\
# %% [markdown]
# # A parabola

# %% tags=["parameters"]
seed = 1
ends = (0, 1)
output_dir = None

# %% alt="A line that bends at ψ = 1."
import os
from pathlib import Path

import matplotlib.pyplot as plt

print("answer", 41 + seed, flush=True)
print(ends)


def draw(height=1.0):
    plt.plot([0, 1, 2], [0, 1 / height, 4])
    plt.show()


draw()

# %%
if output_dir:
    Path(output_dir, "table.csv").write_text(f"seed,share\\n{seed},0.9512\\n")

# %% tags=["nbval-skip"]
from ipywidgets import interact

interact(draw, height=(0.5, 2.0))


# %% tags=["check"]
if seed == 13:  # as imlib.studies.claim does, which is slower to import
    assert not os.environ["IMLIB_STRICT_CLAIMS"], "The seed is lucky."
    print("This does not hold: The seed is lucky.")

# %% tags=["solution"] alt="A steeper line."
draw(0.5)
"""


@dataclass
class Project:
    root: Path

    def python(self, *arguments):
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=self.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )

    def tool(self, *arguments):
        return self.python("tools/notebooks.py", *arguments)

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), encoding="utf-8")

    def results(self):
        paths = [*self.root.glob("notebooks/*"), *self.root.glob("figures/*")]
        return {path.name: path.read_bytes() for path in paths if path.is_file()}

    def copy(self, root):
        return Project(shutil.copytree(self.root, root))


@pytest.fixture(scope="session")
def built_project(tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    shutil.copytree(ROOT / "tools", root / "tools")
    shutil.copy(ROOT / "pyproject.toml", root)
    (root / "notebooks").mkdir()
    (root / "notebooks/demo.py").write_text(NOTEBOOK, encoding="utf-8")
    (root / "notebooks/contents.toml").write_text("[First]\ndemo = []\n")
    shutil.copy(ROOT / "notebooks/jupytext.toml", root / "notebooks")
    project = Project(root)
    run = project.tool("build")
    assert run.returncode == 0, run.stdout
    return project


@pytest.fixture
def project(built_project, tmp_path):
    return built_project.copy(tmp_path / "project")
