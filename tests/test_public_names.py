"""The package's surface, and the direction of its imports."""

import ast
import subprocess
import sys
from pathlib import Path

import imlib

LAYERS = [
    {"special"},
    {"core"},
    {"im", "likelihood", "datasets", "plot"},
    {"problems"},
    {"studies"},
]


def test_public_names():
    names = """
        Coverage DataError Inference Region Table binomial_proportion correlation coverage datasets
        difference_of_means from_association from_model gamma_mean norm_of_means normal_mean on_off
        poisson_ratio poisson_signal ratio_of_estimates ratio_of_means studies uniform_location
    """
    assert set(imlib.__all__) == set(names.split())
    assert all(getattr(imlib, name).__doc__ for name in imlib.__all__)


def test_importing_loads_little():
    heavy = ["matplotlib", "joblib", "tqdm", "pandas", "scipy.stats", "scipy.optimize"]
    code = f"import sys, imlib; print([m for m in {heavy} if m in sys.modules]); imlib.plot.compare"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_imports_point_one_way():
    root = Path(imlib.__file__).parent
    rank = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    for path in set(root.rglob("*.py")) - {root / "__init__.py"}:
        home = path.relative_to(root).parts[0].removesuffix(".py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ImportFrom):
                package, *inner = [*node.module.split("."), node.names[0].name]
                assert package != "matplotlib" or home == "plot", path
                if package == "imlib" and inner[0] != home:
                    assert rank[inner[0]] < rank[home], f"{path} imports {node.module}"
