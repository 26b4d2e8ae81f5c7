"""Adapt the notebooks and the manual to the site, as Sphinx reads them."""

import html
import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output

from imlib.core.display import METHOD_NAMES
from tools import contents, pairs
from tools.site import downloads, frames, reference


def toctrees() -> str:
    """The sidebar's notebooks, each after the sections of the paper that it follows."""
    trees = []
    for caption, part in contents.parts().items():
        entries = ""
        for name, sections in part.items():
            title = pairs.title(pairs.read_source(contents.NOTEBOOKS / f"{name}.py"))
            label = f"§{', '.join(sections)} {title}" if sections else title
            entries += f"{label} </notebooks/{name}>\n"
        trees.append(f"```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n")
    return "\n".join(trees)


def map_of_notebooks() -> str:
    """The start page's section "The map", with links that work from any page."""
    text = pairs.prose(pairs.read_source(contents.NOTEBOOKS / "start_here.py"))
    section = text.split("## The map\n")[1].split("\n## ")[0]
    return re.sub(r"\]\((?=[\w/]+\.ipynb)", "](../notebooks/", section)


PLACEHOLDERS = {
    "<!-- the sidebar's notebooks -->": toctrees,
    "<!-- the map -->": map_of_notebooks,
    "<!-- the reference pages -->": reference.listing,
}


def myst_anchors(text: str) -> str:
    """Turn links to headings from Jupyter's form, #Stein-1959, into MyST's, #stein-1959."""
    anchor = r"(\]\((?:[\w./]+\.ipynb)?#)([^)\s]+)"
    return re.sub(anchor, lambda link: link[1] + default_slugify(unquote(link[2])), text)


def slider(file: Path, alt: str) -> NotebookNode:
    """The output that site.js turns into sliders."""
    described = html.escape(json.dumps(json.loads(file.read_text()) | {"alt": alt}))
    markup = f'<div class="sliders" data-sliders="{described}"></div>'
    return new_output("display_data", {"text/html": markup})


def folded(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Put checks and solutions in <details>. A solution's code joins the prose just before it."""
    end = "</details>"
    result: list[NotebookNode] = []
    previous_tag = None
    for cell in cells:
        tag = next((tag for tag in pairs.tags(cell) if tag in pairs.FOLDS), None)
        if tag is None:
            result.append(cell)
        else:
            if tag in ("solution", previous_tag) and result[-1].source.endswith(end):
                result[-1].source = result[-1].source.removesuffix(end)
            else:
                label = "Solution" if tag == "solution" else "The check of these claims"
                result.append(
                    new_markdown_cell(f'<details class="{tag}"><summary>{label}</summary>')
                )
            result += [cell, new_markdown_cell(end)]
        previous_tag = tag
    return result


def search_entries(words: Iterable[str]) -> str:
    """Index entries, which put the next paragraph first in the search for each of `words`."""
    entries = "".join(f"   ! {word}\n" for word in words)
    return f"```{{eval-rst}}\n.. index::\n{entries}```" if entries else ""


def under_title(text: str, *paragraphs: str) -> str:
    title, _, rest = text.partition("\n")
    return "\n\n".join([title, *paragraphs, rest])


def section_names(source: Path) -> list[str]:
    """What a reader would type. Unaided, the search takes "4.3" for the words "4" and "3"."""
    name = source.relative_to(contents.NOTEBOOKS).with_suffix("").as_posix()
    (sections,) = (part[name] for part in contents.parts().values() if name in part)
    return [f"{word}{section}" for section in sections for word in ("§", "Section ")]


def reference_links(source: Path) -> str:
    used = sorted(reference.used_by(source), key=lambda thing: reference.names()[thing].lower())
    links = [
        f"{{doc}}`{reference.names()[thing].removeprefix('imlib.')}"
        f" </docs/reference/{reference.page(thing)}>`"
        for thing in used
    ]
    return f"## imlib in this notebook\n\n{' · '.join(links)}" if links else ""


def notebook_page(source: Path, beside_page: Path) -> NotebookNode:
    notebook = pairs.read_executed(source)
    if pairs.fingerprint(notebook) != pairs.fingerprint(pairs.read_source(source)):
        raise pairs.NotebookError(f"{source.name} and its .ipynb are out of step: run `make`.")
    offer = downloads.offer(source, beside_page)
    for number, cell in enumerate(filter(pairs.is_slider, notebook.cells)):
        folder = frames.folder(source)
        shutil.copytree(folder, beside_page / folder.name, dirs_exist_ok=True)
        alt = cell.metadata.get("alt", "The figure at the sliders' positions")
        cell.outputs = [slider(folder / f"{number}.json", alt)]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = myst_anchors(cell.source)
        elif "alt" in cell.metadata:
            cell.metadata.mystnb = {"image": {"alt": cell.metadata.alt}}
    first = notebook.cells[0]
    first.source = under_title(first.source, offer, search_entries(section_names(source)))
    notebook.cells = [*folded(notebook.cells), new_markdown_cell(reference_links(source))]
    return notebook


def adapt(app: Any, name: str, text: list[str]) -> None:
    if name.startswith("notebooks/"):
        page = notebook_page(contents.ROOT / f"{name}.py", (app.outdir / name).parent)
        text[0] = nbformat.writes(page)
        return
    for placeholder, fill in PLACEHOLDERS.items():
        if placeholder in text[0]:
            text[0] = text[0].replace(placeholder, fill())
    if name == "docs/methods":
        text[0] = under_title(text[0], search_entries(METHOD_NAMES))
    text[0] = myst_anchors(text[0])


def setup(app: Any) -> None:
    app.connect("source-read", adapt)
    app.connect("builder-inited", lambda app: downloads.build_wheel(app.outdir))
