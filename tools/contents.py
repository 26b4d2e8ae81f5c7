"""Which notebooks are the project's. `python -m tools.contents` prints their paths."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = ROOT / "notebooks"
FIGURES = ROOT / "figures"
PERSONAL = ROOT / "my_notebooks"


def parts() -> dict[str, dict[str, list[str]]]:
    """For each heading, its notebooks' names and the sections of the paper that they follow."""
    return tomllib.loads((NOTEBOOKS / "contents.toml").read_text(encoding="utf-8"))


def sources() -> list[Path]:
    """The .py half of each notebook, in reading order."""
    return [NOTEBOOKS / f"{name}.py" for part in parts().values() for name in part]


if __name__ == "__main__":
    print(*(source.relative_to(ROOT) for source in sources()))
