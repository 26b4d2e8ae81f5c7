"""Run the notebooks under papermill.

examples:
  python tools/notebooks.py build                    whatever is out of date
  python tools/notebooks.py build start_here --images /tmp/figures
  python tools/notebooks.py rerun start_here -p seed=2
  python tools/notebooks.py reseed 2
"""

import argparse
import ast
import hashlib
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))  # run as a script, Python sees only tools/

from tools import compare, contents, pairs  # noqa: E402
from tools.contents import FIGURES, NOTEBOOKS  # noqa: E402
from tools.kernels import execute  # noqa: E402
from tools.pairs import NotebookError  # noqa: E402

STAMPS = ROOT / "build" / "stamps"


def digest(paths: Iterable[Path]) -> str:
    files = (path.read_bytes() if path.exists() else b"" for path in paths)
    return hashlib.sha256(b"\0".join(files)).hexdigest()


def inputs(source: Path) -> list[Path]:
    shared = ["imlib/**/*.py", "tools/*.py", "constraints.txt"]
    return [source, *(path for pattern in shared for path in sorted(ROOT.glob(pattern)))]


def stamp(source: Path) -> Path:
    return STAMPS / f"{source.parent.name}-{source.stem}.json"


def is_current(source: Path) -> bool:
    """Whether nothing that the last build of a notebook read or wrote has changed since."""
    if not stamp(source).exists():
        return False
    last = json.loads(stamp(source).read_text())
    written = (ROOT / name for name in last["files"])
    return [last["read"], last["wrote"]] == [digest(inputs(source)), digest(written)]


def saving_to(folder: Path, notebook: NotebookNode) -> dict[str, Any]:
    """The parameter that makes a notebook save its figures and tables, if it has any."""
    return {"output_dir": str(folder)} if "output_dir" in pairs.parameters(notebook) else {}


def update_figures(fresh: list[Path]) -> None:
    """Copy to figures/ each file that differs from the one there by more than rounding error."""
    changed = {path for path in fresh if compare.file_difference(FIGURES / path.name, path)}
    FIGURES.mkdir(exist_ok=True)
    for path in fresh:
        twin = path.with_suffix(".png")  # which stands for a PDF in the comparison
        if path in changed or (path.suffix == ".pdf" and (twin in changed or twin not in fresh)):
            shutil.copyfile(path, FIGURES / path.name)


def build(source: Path) -> str:
    """Write a notebook's executed .ipynb and its files in figures/; on failure, write neither."""
    if note := pairs.reconcile(source):
        print(note, flush=True)
    target = source.with_suffix(".ipynb")
    read, halves = digest(inputs(source)), digest([source, target])
    notebook = pairs.read_source(source)
    with tempfile.TemporaryDirectory() as staging:
        executed = execute(
            notebook, saving_to(Path(staging), notebook), cwd=source.parent, strict=True
        )
        if digest([source, target]) != halves:
            raise NotebookError("it was saved while it ran, so it is left as it is. Run it again.")
        # A reader's copy of a notebook would save its files under the original's names.
        fresh = sorted(Path(staging).iterdir()) if source in contents.sources() else []
        update_figures(fresh)
    pairs.copy_outputs(executed, notebook)
    if target.exists():
        pairs.keep_unchanged_images(notebook, pairs.read_executed(source))
    notebook.metadata.figures = [path.name for path in fresh]
    nbformat.write(notebook, target)
    written = [target, *(FIGURES / path.name for path in fresh)]
    files = [os.path.relpath(path, ROOT) for path in written]
    STAMPS.mkdir(parents=True, exist_ok=True)
    stamp(source).write_text(json.dumps({"read": read, "wrote": digest(written), "files": files}))
    return " ".join(files)


def like(default: Any, value: Any) -> Any:
    """`value`, with 1e4 as 10000 wherever the default has a whole number."""
    if isinstance(default, list | tuple) and default and isinstance(value, list | tuple):
        return type(value)(like(default[0], each) for each in value)
    if type(default) is int and isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def rerun(source: Path, parameters: dict[str, Any], out: Path, strict: bool) -> str:
    """Run a notebook with other parameters, into a folder of its own under `out`."""
    notebook = pairs.read_source(source)
    defaults = pairs.parameters(notebook)
    if unknown := [name for name in parameters if name not in defaults]:
        known = ", ".join(defaults) or "none"
        raise NotebookError(f"it has no parameter {unknown[0]!r}; it has {known}")
    folder = out / source.stem
    shutil.rmtree(folder, ignore_errors=True)  # or a failed run would show the last one's figures
    folder.mkdir(parents=True)
    given = {name: like(defaults[name], value) for name, value in parameters.items()}
    executed = execute(
        notebook,
        saving_to(folder, notebook) | given,
        cwd=source.parent,
        strict=strict,
        save_as=folder / f"{source.stem}.ipynb",
    )
    checks = (cell for cell in pairs.code_cells(executed) if "check" in pairs.tags(cell))
    false_claims = "".join(output.get("text", "") for cell in checks for output in cell.outputs)
    return f"{os.path.relpath(folder)}/\n{false_claims}".strip()


def save_images(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    outputs = pairs.all_outputs(pairs.read_executed(source))
    for number, image in enumerate(pairs.images(outputs), start=1):
        path = folder / f"{source.stem}-{number}.png"
        path.write_bytes(image)
        print(path)


def timed(job: Callable[[Path], str], source: Path) -> str:
    start = time.perf_counter()
    result = job(source)
    return f"{time.perf_counter() - start:5.1f} s  {result}"


def run_all(job: Callable[[Path], str], sources: list[Path], jobs: int) -> list[Path]:
    """Do a job for each notebook, reporting as each ends, and return those that failed."""
    failed = []
    # Processes, because papermill changes the working directory.
    pool = ProcessPoolExecutor(min(jobs, len(sources)))
    try:
        # The pages at the top are the quickest. Run last, they leave neither core idle for long.
        ordered = sorted(sources, key=lambda source: source.parent == NOTEBOOKS)
        running = {pool.submit(timed, job, source): source for source in ordered}
        for future in as_completed(running):
            try:
                print(future.result(), flush=True)
            except Exception as error:
                failed.append(running[future])
                print(f"FAILED {os.path.relpath(failed[-1])}: {error}\n", file=sys.stderr)
    except KeyboardInterrupt:
        # A worker would go on to the notebooks queued for it. Its kernel ends when it does.
        for worker in multiprocessing.active_children():
            worker.kill()
        sys.exit(130)
    finally:
        pool.shutdown()
    return failed


def source_path(text: str) -> Path:
    """A notebook's .py half, from its name or the end of the path of either half.

    It need not be one of the project's, though they come first.
    """
    name = text.removesuffix(".ipynb").removesuffix(".py") + ".py"
    known = [*contents.sources(), *sorted(NOTEBOOKS.rglob("*.py"))]
    for source in [Path(name), *(path for path in known if path.as_posix().endswith(f"/{name}"))]:
        if source.is_file():
            return source.resolve()
    names = ", ".join(source.stem for source in contents.sources())
    raise argparse.ArgumentTypeError(f"there is no notebook {text!r}; there are {names}")


def assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (equals and value):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE with no spaces, got {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    building = commands.add_parser("build", help="write the executed .ipynb files and figures/")
    building.add_argument("--images", type=Path, metavar="DIR", help="copy inline figures here")
    rerunning = commands.add_parser("rerun", help="run with other parameters, changing no result")
    rerunning.add_argument(
        "-p",
        dest="parameters",
        type=assignment,
        nargs="*",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help="each value is a Python literal, or else a string",
    )
    rerunning.add_argument("notebooks", type=source_path, nargs="+")
    reseeding = commands.add_parser("reseed", help="check every claim under another seed")
    reseeding.add_argument("seed", type=int)
    for command, default in [(building, "are out of date"), (reseeding, "have a seed")]:
        command.add_argument(
            "notebooks", type=source_path, nargs="*", help=f"default: the project's that {default}"
        )
    for command in commands.choices.values():
        command.add_argument("-j", "--jobs", type=int, default=2, help="at a time (default: 2)")
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error(f"--jobs must be at least 1, got {arguments.jobs}")
    return arguments


def main() -> str | None:
    arguments = parse_arguments()
    sources = arguments.notebooks
    job: Callable[[Path], str] = build
    if arguments.command == "build":
        sources = sources or [path for path in contents.sources() if not is_current(path)]
    elif arguments.command == "rerun":
        out = ROOT / "build" / "rerun"
        job = partial(rerun, parameters=dict(arguments.parameters), out=out, strict=False)
    else:
        out = ROOT / "build" / f"seed-{arguments.seed}"
        job = partial(rerun, parameters={"seed": arguments.seed}, out=out, strict=True)
        sources = sources or [
            path
            for path in contents.sources()
            if "seed" in pairs.parameters(pairs.read_source(path))
        ]
    if not sources:
        print("The notebooks and figures/ are up to date.")
        return None
    if failed := run_all(job, sources, arguments.jobs):
        return f"{len(failed)} of {len(sources)} failed: {', '.join(path.stem for path in failed)}"
    if getattr(arguments, "images", None):
        for source in sources:
            save_images(source, arguments.images)
    return None


if __name__ == "__main__":
    sys.exit(main())
