"""One reference page for each public function and class, and for any other that a notebook uses."""

import ast
import importlib
import inspect
import shutil
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import imlib
from tools import contents, pairs

FOLDER = contents.ROOT / "docs" / "reference"
OTHER_PUBLIC_MODULES = ["imlib.plot", "imlib.im.random_sets"]  # `import imlib` doesn't name them


def is_ours(thing: Any) -> bool:
    is_routine = inspect.isfunction(inspect.unwrap(thing)) or inspect.isclass(thing)
    return is_routine and thing.__module__.startswith("imlib.")


def members(module: ModuleType) -> dict[Any, str]:
    """The public functions and classes of a module and of the modules that it exports, named."""
    defined = [
        name
        for name, thing in vars(module).items()
        if not name.startswith("_") and getattr(thing, "__module__", "") == module.__name__
    ]
    found: dict[Any, str] = {}
    for name in getattr(module, "__all__", defined):
        if inspect.ismodule(thing := getattr(module, name)):
            found = members(thing) | found
        elif is_ours(thing):
            found[thing] = f"{module.__name__}.{name}"
    return found


@cache
def used_by(source: Path) -> list[Any]:
    """The functions and classes of imlib's that a notebook's code names."""
    code = "\n".join(cell.source for cell in pairs.code_cells(pairs.read_source(source)))
    nodes = list(ast.walk(ast.parse(code)))
    imported: dict[str, Any] = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom) and " imlib" in ast.unparse(node):
            exec(ast.unparse(node), imported)

    def resolve(node: ast.AST) -> Any:
        if isinstance(node, ast.Attribute) and inspect.ismodule(module := resolve(node.value)):
            return getattr(module, node.attr)
        return imported.get(node.id) if isinstance(node, ast.Name) else None

    return list(dict.fromkeys(filter(is_ours, map(resolve, nodes))))


@cache
def names() -> dict[Any, str]:
    """The full name of everything that has a page. A public name is preferred."""
    found = {
        thing: f"{thing.__module__}.{thing.__name__}"
        for source in contents.sources()
        for thing in used_by(source)
    }
    for module in [*map(importlib.import_module, OTHER_PUBLIC_MODULES), imlib]:
        found |= members(module)
    return dict(sorted(found.items(), key=lambda item: item[1].lower()))


def page(thing: Any) -> str:
    """Its page's name. `fit` and `Fit` must differ in more than case, for macOS."""
    return names()[thing] + ("-class" if inspect.isclass(thing) else "")


def heading(thing: Any) -> str:
    """What the list of pages files it under."""
    module = names()[thing].rpartition(".")[0]
    if module != "imlib":
        return module
    if inspect.isclass(thing):
        return "Results and errors"
    return "Problems" if thing.__module__.startswith("imlib.problems") else "Models and studies"


def write_page(thing: Any) -> None:
    name = names()[thing]
    directive = "autoclass" if inspect.isclass(thing) else "autofunction"
    users = [
        f":doc:`/{source.relative_to(contents.ROOT).with_suffix('').as_posix()}`"
        for source in contents.sources()
        if thing in used_by(source)
    ]
    paragraphs = [
        ":orphan:",
        f"{name}\n{'=' * len(name)}",
        f".. {directive}:: {name}",
        *([".. rubric:: Notebooks that use it", " · ".join(users)] if users else []),
        "Back to the :doc:`/docs/api`.\n",
    ]
    (FOLDER / f"{page(thing)}.rst").write_text("\n\n".join(paragraphs), encoding="utf-8")


def listing() -> str:
    """A table of the pages under each heading, in MyST."""
    groups: dict[str, list[str]] = {"Problems": [], "Models and studies": []}
    for thing, name in sorted(names().items(), key=lambda item: item[1].count(".")):
        groups.setdefault(heading(thing), []).append(f"   ~{name}\n")
    table = "## {}\n\n```{{eval-rst}}\n.. autosummary::\n   :nosignatures:\n\n{}```\n"
    return "\n".join(table.format(title, "".join(rows)) for title, rows in groups.items())


def write_pages(app: Any) -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for thing in names():
        write_page(thing)


def setup(app: Any) -> None:
    app.connect("builder-inited", write_pages)
