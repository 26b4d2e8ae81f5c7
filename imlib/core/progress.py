"""The one progress bar."""

import sys
from collections.abc import Iterable
from typing import Any


def progress(work: Iterable[Any] | int, unit: str = "steps", *, show: bool = True) -> Any:
    """A tqdm bar that appears after two seconds, in a terminal or a notebook, and then clears.

    Loop over ``progress(items)``. Or, given a total, use ``with progress(total) as bar`` and call
    ``bar.update(count)``. The environment variable TQDM_DISABLE=1 turns every bar off.
    """
    from tqdm import tqdm

    # JupyterLab draws stderr in a red box, as if it were an error.
    in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
    options: dict[str, Any] = {"iterable" if isinstance(work, Iterable) else "total": work}
    if not show or not (in_notebook or (sys.stderr and sys.stderr.isatty())):
        options["disable"] = True  # Passing False would override TQDM_DISABLE.
    stream = sys.stdout if in_notebook else sys.stderr
    return tqdm(file=stream, unit=f" {unit}", unit_scale=True, delay=2, leave=False, **options)
