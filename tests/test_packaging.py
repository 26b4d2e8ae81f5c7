"""The lists of dependencies agree, and imlib works when installed away from the checkout."""

import ast
import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

import imlib.studies

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

COMPUTE_TABLES = """
import json, sys
sys.path.insert(0, sys.argv[1])
import imlib.studies
tables = [study(n_resamples=200, rng=1) for study in (imlib.studies.table1, imlib.studies.table3)]
print(json.dumps({"file": imlib.__file__, "rows": [repr(table.rows) for table in tables]}))
"""


def requirements(extras):
    lines = PROJECT["dependencies"] + [
        line for extra in extras for line in PROJECT["optional-dependencies"][extra]
    ]
    return {each.name: each.specifier for each in map(Requirement, lines) if not each.extras}


def pins():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    return dict(line.split()[0].split("==") for line in lines if not line.startswith("#"))


def test_every_requirement_is_pinned_to_a_version_that_it_allows():
    pinned = pins()
    for name, allowed in requirements(PROJECT["optional-dependencies"]).items():
        assert pinned[name] in allowed, name


def test_the_conda_environment_lists_the_same_requirements():
    wanted = requirements(PROJECT["optional-dependencies"].keys() - {"pins"})
    del wanted["matplotlib"]
    wanted["dask-core"] = wanted.pop("dask")
    wanted["jupyter_server"] = wanted.pop("jupyter-server")
    not_on_conda = [
        f"{name}{wanted.pop(name)}" for name in ["sphinx-mathjax-offline", "playwright"]
    ]
    series = pins()["matplotlib"].rpartition(".")[0]
    expected = {f"{name}{allowed}" for name, allowed in wanted.items()}
    expected |= {f"matplotlib-base={series}", "python=3.12", "make", "pip"}
    *listed, from_pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert set(listed) == expected
    assert from_pip == {"pip": ["-e .", *not_on_conda]}


def test_imlib_imports_exactly_its_dependencies():
    imported = set()
    for path in (ROOT / "imlib").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    packages = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names - {"imlib"}
    assert packages - {"pandas", "statsmodels"} == set(requirements([]))  # those are optional


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(command, *arguments, cwd):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    run(sys.executable, "-m", "pip", command, *offline, *arguments, cwd=cwd)


def as_wheel(source):
    pip("wheel", ".", cwd=source)
    return next(source.glob("marginal_im-*.whl"))


def as_git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    settings = ["-c", "user.name=test", "-c", "user.email=test@invalid", "-c", "commit.gpgsign=no"]
    for command in [["init"], ["add", "."], ["commit", "-m", "Copy the work tree"]]:
        run("git", *settings, *command, cwd=source)
    return f"git+{source.as_uri()}"


def modules(root):
    return sorted(path.relative_to(root) for path in (root / "imlib").rglob("*.py"))


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_copy_computes_both_tables(package, tmp_path, monkeypatch):
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"]:  # set when run from a git hook
        monkeypatch.delenv(name, raising=False)
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT / "imlib", source / "imlib")
    for name in ["pyproject.toml", "README.md", ".gitignore"]:
        shutil.copy(ROOT / name, source)
    pip("install", "--target", target, package(source), cwd=tmp_path)
    assert modules(target) == modules(ROOT)
    assert (target / "imlib/py.typed").exists()

    found = json.loads(run(sys.executable, "-I", "-c", COMPUTE_TABLES, target, cwd=tmp_path))
    assert Path(found["file"]).is_relative_to(target)
    studies = [imlib.studies.table1, imlib.studies.table3]
    tables = [study(n_resamples=200, rng=1) for study in studies]
    assert [len(table.rows) for table in tables] == [40, 27]
    assert found["rows"] == [repr(table.rows) for table in tables]
