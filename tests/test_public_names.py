"""The package's surface, and the direction of its imports."""

import ast
import subprocess
import sys
from pathlib import Path

import imlib

ROOT = Path(imlib.__file__).parent
# Each part may import only from those in earlier rows.
LAYERS = [
    {"special"},
    {"core"},
    {"im", "likelihood", "datasets", "plot"},
    {"models"},
    {"problems", "coverage"},
    {"studies"},
]


def test_the_released_names_remain_and_every_name_is_documented():
    released = """
        Coverage DataError Inference Region Table binomial_proportion correlation coverage datasets
        difference_of_means from_association from_model gamma_mean norm_of_means normal_mean on_off
        poisson_ratio poisson_signal ratio_of_estimates ratio_of_means studies uniform_location
    """
    assert set(imlib.__all__) >= set(released.split())
    assert all(getattr(imlib, name).__doc__ for name in imlib.__all__)


def test_importing_loads_little():
    heavy = ["matplotlib", "joblib", "tqdm", "pandas", "scipy.stats", "scipy.optimize"]
    code = f"import sys, imlib; print([m for m in {heavy} if m in sys.modules]); imlib.plot.compare"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def imported(path):
    """The dotted name of everything that a file imports, even inside a function."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + alias.name for alias in node.names)


def test_imports_point_one_way():
    rank = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}:
        home = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for name in imported(path):
            if name.startswith("imlib.") and (part := name.split(".")[1]) != home:
                assert rank[part] < rank[home], f"{path} imports {name}"
