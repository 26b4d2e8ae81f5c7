"""Run the notebooks under papermill.

examples:
  python tools/notebooks.py build                    whatever is out of date
  python tools/notebooks.py build notebooks/start_here.py --images /tmp/figures
  python tools/notebooks.py rerun notebooks/start_here.py -p seed=2
"""

import argparse
import ast
import copy
import hashlib
import json
import multiprocessing
import os
import re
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
import papermill
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.translators import PythonTranslator
from traitlets.config import Config

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))  # run as a script, Python sees only tools/

from tools import pairs  # noqa: E402
from tools.pairs import NotebookError  # noqa: E402

FIGURES = ROOT / "figures"
STAMPS = ROOT / "build" / "stamps"

# Left alone, papermill would pass a tuple to a notebook as a string.
PythonTranslator.translate = staticmethod(repr)
# It would also play the browser's part for a widget, by writing to a socket that it is waiting on,
# and now and then miss the reply for good. Without that, `interact` writes to its cell, errors too.
PapermillNotebookClient.on_comm_open_jupyter_widget = lambda self, message: None


def all_sources() -> list[Path]:
    found = (ROOT / "notebooks").rglob("*.py")
    visible = (path for path in found if path.parent.name[0] != ".")
    # The pages at the top are the quickest. Run last, they leave neither core idle for long.
    return sorted(visible, key=lambda path: (-len(path.parts), path))


def kernel_environment(scratch: Path) -> dict[str, str]:
    """The variables that make a kernel print and draw the same for everybody."""
    return {
        "PYTHONPATH": str(ROOT),
        "PYTHONHASHSEED": "0",
        "IPYTHONDIR": str(scratch),  # no start-up files of the user's, and no shared history
        "JUPYTER_PREFER_ENV_PATH": "1",  # this Python, whatever else is registered as "python3"
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MATPLOTLIBRC": os.devnull,
        "TQDM_DISABLE": "1",
        "IMLIB_STRICT_CLAIMS": "1",
        "OMP_NUM_THREADS": "1",  # the cores go to whole notebooks
        "OPENBLAS_NUM_THREADS": "1",
        "MALLOC_TOP_PAD_": str(2**25),  # or glibc hands memory back after every large array
    }


def kernel_sockets(scratch: Path) -> dict[str, str]:
    """Kernels that start together can race for a TCP port, but not for files of their own."""
    return {"transport": "ipc", "ip": str(scratch / "kernel")} if os.name == "posix" else {}


def execute(
    source: Path, parameters: dict[str, Any], output_dir: Path, save_as: Path | None = None
) -> NotebookNode:
    """Run a notebook, and raise on an error or a warning anywhere in it."""
    notebook = pairs.read_source(source)
    if "output_dir" in pairs.parameter_names(notebook):
        parameters = {"output_dir": str(output_dir)} | parameters
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(kernel_environment(Path(scratch)))
        try:
            executed = papermill.execute_notebook(
                copy.deepcopy(notebook),
                save_as,
                parameters,
                cwd=source.parent,
                progress_bar=False,
                request_save_on_cell_execute=False,
                extra_arguments=["--log-level=CRITICAL"],  # it logs its own shutdown as an error
                config=Config(KernelManager=kernel_sockets(Path(scratch))),
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookError(re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))) from None
    if complaints := pairs.complaints(pairs.all_outputs(executed)):
        raise NotebookError("it raised an error or wrote to stderr:\n" + "\n".join(complaints))
    return executed


def digest(paths: Iterable[Path]) -> str:
    contents = (path.read_bytes() if path.exists() else b"" for path in paths)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def inputs(source: Path) -> list[Path]:
    shared = ["imlib/**/*.py", "tools/notebooks.py", "tools/pairs.py", "constraints.txt"]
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


def build(source: Path) -> str:
    """Write a notebook's executed .ipynb and its files in figures/; on failure, write nothing."""
    pairs.refuse_to_lose_edits(source)
    notebook, read = pairs.read_source(source), digest(inputs(source))
    written = [source.with_suffix(".ipynb")]
    with tempfile.TemporaryDirectory() as staging:
        pairs.copy_outputs(execute(source, {}, Path(staging)), notebook)
        pairs.refuse_to_lose_edits(source)  # it may have been saved during the run
        for path in sorted(Path(staging).iterdir()):
            FIGURES.mkdir(exist_ok=True)
            written.append(shutil.copyfile(path, FIGURES / path.name))
    notebook.metadata.figures = [path.name for path in written[1:]]
    nbformat.write(notebook, written[0])
    files = [os.path.relpath(path, ROOT) for path in written]
    STAMPS.mkdir(parents=True, exist_ok=True)
    stamp(source).write_text(json.dumps({"read": read, "wrote": digest(written), "files": files}))
    return " ".join(files)


def rerun(source: Path, parameters: dict[str, Any], out: Path) -> str:
    """Run a notebook with other parameters, into a folder of its own under `out`."""
    names = pairs.parameter_names(pairs.read_source(source))
    if unknown := [name for name in parameters if name not in names]:
        raise NotebookError(f"it has no parameter {unknown[0]!r}; it has {', '.join(names)}")
    folder = out / source.stem
    folder.mkdir(parents=True, exist_ok=True)
    execute(source, parameters, folder, save_as=folder / f"{source.stem}.ipynb")
    return f"{os.path.relpath(folder)}/"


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
        running = {pool.submit(timed, job, source): source for source in sources}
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
    """A notebook's .py half, from the path of either half or from its bare name."""
    path = Path(text).resolve().with_suffix(".py")
    for source in [path, *all_sources()]:
        if source.is_file() and (source == path or source.stem == text):
            return source
    names = ", ".join(source.stem for source in all_sources())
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
    rerunning.add_argument("--out", type=Path, default=ROOT / "build" / "rerun", metavar="DIR")
    for command, default in [(building, "are out of date"), (rerunning, "have the parameters")]:
        command.add_argument(
            "notebooks", type=source_path, nargs="*", help=f"default: all that {default}"
        )
        command.add_argument("-j", "--jobs", type=int, default=2, help="at a time (default: 2)")
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error(f"--jobs must be at least 1, got {arguments.jobs}")
    return arguments


def main() -> str | None:
    arguments = parse_arguments()
    if arguments.command == "build":
        sources = arguments.notebooks or [path for path in all_sources() if not is_current(path)]
        job: Callable[[Path], str] = build
        if not sources:
            print("The notebooks and figures/ are up to date.")
            return None
    else:
        parameters = dict(arguments.parameters)
        sources = arguments.notebooks or [
            path
            for path in all_sources()
            if set(parameters) <= set(pairs.parameter_names(pairs.read_source(path)))
        ]
        job = partial(rerun, parameters=parameters, out=arguments.out.resolve())
        if not sources:
            return f"No notebook has the parameters {', '.join(parameters)}."
    if failed := run_all(job, sources, arguments.jobs):
        return f"{len(failed)} of {len(sources)} failed: {', '.join(path.stem for path in failed)}"
    if getattr(arguments, "images", None):
        for source in sources:
            save_images(source, arguments.images)
    return None


if __name__ == "__main__":
    sys.exit(main())
