"""Run every benchmark into results.md, or print some, as in ``python -m benchmarks gamma``."""

import importlib
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks.harness import Comparison, Scaling, Timing

HERE = Path(__file__).parent
PACKAGES = ("numpy", "scipy", "iminuit", "numba", "pyhf", "statsmodels")


def duration(seconds: float) -> str:
    """A time to three digits, in a unit that suits it."""
    unit, name = next(u for u in [(1, "s"), (1e-3, "ms"), (0, "µs")] if seconds >= 0.9995 * u[0])
    return f"{seconds / (unit or 1e-6):.3g}\N{NO-BREAK SPACE}{name}"


def cells(row: Comparison | Scaling | Timing) -> str:
    """A row of a Markdown table."""
    if isinstance(row, Timing):
        parts = [row.work, *map(duration, row.seconds)]
    elif isinstance(row, Scaling):
        growth = f"{row.seconds[1] / row.seconds[0]:.1f}"
        memory = " → ".join(f"{size / 1e6:.3g}" for size in row.memory)
        parts = [
            row.work,
            f"{row.factor:g}",
            " → ".join(map(duration, row.seconds)),
            growth,
            memory,
        ]
    else:
        ratio = row.peer / row.ours
        verdict = "met" if ratio >= (row.target or 0) else "**missed**"
        target = f"{row.target:.3g}, {verdict}" if row.target else ""
        shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
        parts = [row.work, shown, target, duration(row.ours), duration(row.peer), row.peer_name]
    return "| " + " | ".join(part.replace("r*", r"r\*") for part in parts) + " |"


def machine() -> str:
    """The hardware and software that the figures belong to."""
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"Measured in one run on {os.cpu_count()} {platform.machine()} cores, with "
        f"{platform.system()}, Python {platform.python_version()}, {packages}."
    )


def main(wanted: list[str]) -> None:
    """Run the benchmarks whose file names contain any of `wanted`, or all of them."""
    rows = []
    for path in sorted(HERE.glob("bench_*.py")):
        if not wanted or any(word in path.stem for word in wanted):
            for row in importlib.import_module(f"benchmarks.{path.stem}").run():
                print(cells(row), flush=True)
                rows.append(row)
    if wanted:
        return
    lines = [
        machine(),
        "\n## Against peers\n",
        "| work | times faster | target | imlib's time | peer's time | peer |",
        "| --- | ---: | --- | ---: | ---: | --- |",
        *(cells(row) for row in rows if isinstance(row, Comparison)),
        "\n## Growth with size\n",
        "| work | size × | time | time × | peak memory, MB |",
        "| --- | ---: | ---: | ---: | ---: |",
        *(cells(row) for row in rows if isinstance(row, Scaling)),
        "\n## Every method\n",
        "The time for a 95% interval. Small is 12 observations, 3 channels or counts near 10.",
        "Large is 100,000 observations, 100 channels or counts near a million. A batch is 2,000",
        "small data sets, or 2 for a bootstrap, which uses 999 resamples throughout.\n",
        "| function, method | small | large | each of a batch |",
        "| --- | ---: | ---: | ---: |",
        *(cells(row) for row in rows if isinstance(row, Timing)),
    ]
    (HERE / "results.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
