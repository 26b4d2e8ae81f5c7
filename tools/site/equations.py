"""Let a displayed equation wrap on a narrow screen, which MathJax 3 can't do by itself."""

import re
from typing import Any

from docutils import nodes

OPENERS = {"{", "(", "[", r"\{", r"\left", r"\begin", r"\langle", r"\lfloor", r"\lceil"}
CLOSERS = {"}", ")", "]", r"\}", r"\right", r"\end", r"\rangle", r"\rfloor", r"\rceil"}
GAPS = {r"\quad", r"\qquad"}
RELATIONS = {"=", r"\le", r"\leq", r"\ge", r"\geq", r"\approx", r"\propto", r"\iff", r"\doteq"}


def split_before(marks: set[str], tex: str) -> list[str]:
    """Cut TeX before each of `marks` that is outside all brackets and environments."""
    pieces, depth, previous = [""], 0, ""
    for token in re.findall(r"\\[a-zA-Z]+|\\.|.", tex, re.DOTALL):
        if token in marks and depth == 0 and previous != r"\not":
            pieces.append("")
        depth += (token in OPENERS) - (token in CLOSERS)
        pieces[-1] += token
        previous = token
    return [piece.strip() for piece in pieces if piece.strip()]


def wrappable(tex: str) -> nodes.container:
    """An equation as clauses that wrap, each made of pieces that wrap if that isn't enough."""
    equation = nodes.container(classes=["equation"])
    tex, _, tag = re.sub(r"\\tag\{([^}]*)\}(.*)", r"\2\n\n(\1)", tex, flags=re.DOTALL).partition(
        "\n\n"
    )
    for clause in split_before(GAPS, tex):
        pieces = split_before(RELATIONS, re.sub(r"^\\q?quad", "", clause))
        maths = [nodes.math(text=rf"\displaystyle {{}}{piece} ") for piece in pieces]
        equation += nodes.paragraph("", "", *maths)
    if tag:
        equation += nodes.paragraph(text=tag, classes=["number"])
    return equation


def split_equations(app: Any, doctree: nodes.document) -> None:
    for block in list(doctree.findall(nodes.math_block)):
        if not block.get("label"):
            block.replace_self(wrappable(block.astext()))


def setup(app: Any) -> None:
    app.connect("doctree-read", split_equations)
