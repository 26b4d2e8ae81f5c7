"""Numbers and summaries as text and HTML, rounded so that any processor prints the same."""

import html
import math
import textwrap
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

METHOD_NAMES = {
    "im": "marginal IM",
    "profile_im": "profile IM",
    "bayes": "flat-prior Bayes",
    "r": "r",
    "rstar": "r*",
    "rstar_bayes": "Bayesian r*",
    "bootstrap": "bootstrap",
    "wald": "Wald",
    "wald_plus_two": "Wald plus two",
    "welch": "Welch",
    "fisher_z": "Fisher's z",
    "cls": "CLs",
}


def method_name(method: str) -> str:
    """What a reader calls a method."""
    return METHOD_NAMES.get(method, method)


def plain(array: Any) -> Any:
    """A Python number for one data set, and the array for a batch."""
    return array if np.ndim(array) else np.asarray(array).item()


def counted(count: int, noun: str) -> str:
    """A count of something, as in "1 data set" and "1,000 data sets"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(items: Iterable[str]) -> str:
    """The first three items, and an ellipsis if there are more."""
    shown = list(islice(items, 4))
    return ", ".join([*shown[:3], "…"] if len(shown) > 3 else shown)


def digits_to_separate(numbers: Iterable[float]) -> int:
    """Five significant digits, and more if the numbers share their leading ones."""
    finite = [value for value in numbers if math.isfinite(value)]
    if not finite or max(finite) == min(finite):
        return 5
    shared = math.log10(max(max(map(abs, finite)) / (max(finite) - min(finite)), 1))
    return min(max(5, 4 + int(shared)), 17)


def number(value: float, digits: int = 5) -> str:
    """A number to some significant digits, never as −0."""
    return f"{value + 0.0:.{digits}g}"


def summary_text(title: str, fields: Sequence[tuple[str, str]]) -> str:
    """A title over aligned, wrapped fields."""
    width = max(len(name) for name, _ in fields) + 4
    lines = [
        textwrap.fill(
            value, 88, initial_indent=f"  {name}".ljust(width), subsequent_indent=" " * width
        )
        for name, value in fields
    ]
    return "\n".join([title, *lines])


def summary_html(title: str, fields: Sequence[tuple[str, str]]) -> str:
    """The same as a table."""
    left = ' style="text-align: left"'
    rows = "".join(
        f"<tr><th{left}>{escape(name)}</th><td{left}>{escape(value)}</td></tr>"
        for name, value in fields
    )
    head = f'<thead><tr><th colspan="2"{left}>{escape(title)}</th></tr></thead>'
    return f"<table>{head}<tbody>{rows}</tbody></table>"


def escape(text: str) -> str:
    """Text that stays text in a notebook's HTML, where MathJax would pair up dollar signs."""
    return html.escape(text, quote=False).replace("$", "<span>$</span>")
