"""Run a notebook in a kernel that behaves the same on every machine."""

import copy
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import papermill
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.translators import PythonTranslator
from traitlets.config import Config

from tools import pairs
from tools.contents import ROOT
from tools.pairs import NotebookError

# Left alone, papermill would pass a tuple to a notebook as a string.
PythonTranslator.translate = staticmethod(repr)
# It would also play the browser's part for a widget, by writing to a socket that it is waiting on,
# and now and then miss the reply for good. Without that, `interact` writes to its cell, errors too.
PapermillNotebookClient.on_comm_open_jupyter_widget = lambda self, message: None


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """A folder for a kernel's sockets, whose paths can't be much over 100 bytes long."""
    too_long = os.name == "posix" and len(tempfile.gettempdirb()) > 60
    return tempfile.TemporaryDirectory(dir="/tmp" if too_long else None)


def kernel_environment(scratch: Path, *, strict: bool) -> dict[str, str]:
    """The variables that make a kernel print and draw the same for everybody."""
    return {
        "PYTHONPATH": str(ROOT),
        "PYTHONHASHSEED": "0",
        "IPYTHONDIR": str(scratch),  # no start-up files of the user's, and no shared history
        "JUPYTER_PREFER_ENV_PATH": "1",  # this Python, whatever else is registered as "python3"
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MATPLOTLIBRC": os.devnull,
        "TQDM_DISABLE": "1",
        "IMLIB_STRICT_CLAIMS": "1" if strict else "",  # whether a false claim is an error
        "OMP_NUM_THREADS": "1",  # the cores go to whole notebooks
        "OPENBLAS_NUM_THREADS": "1",
        "MALLOC_TOP_PAD_": str(2**25),  # or glibc hands memory back after every large array
    }


def kernel_sockets(scratch: Path) -> dict[str, str]:
    """Kernels that start together can race for a TCP port, but not for files of their own."""
    return {"transport": "ipc", "ip": str(scratch / "kernel")} if os.name == "posix" else {}


def execute(
    notebook: NotebookNode,
    parameters: dict[str, Any],
    *,
    cwd: Path,
    strict: bool,
    save_as: Path | None = None,
) -> NotebookNode:
    """Run a copy of a notebook, and raise on an error or a warning anywhere in it."""
    with scratch_folder() as scratch:
        os.environ.update(kernel_environment(Path(scratch), strict=strict))
        try:
            executed = papermill.execute_notebook(
                copy.deepcopy(notebook),
                save_as,
                parameters,
                cwd=cwd,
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
