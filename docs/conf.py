"""The read-along site. Its source is the whole repository, so that one link works everywhere."""

import imlib
from tools import contents

project = "imlib"
release = imlib.__version__
root_doc = "docs/index"
include_patterns = [
    "docs/*.md",
    "docs/reference/*.rst",
    *(f"notebooks/{name}.ipynb" for part in contents.parts().values() for name in part),
]
exclude_patterns = [".*", "build", "my_notebooks"]
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.mathjax",
    "sphinx.ext.napoleon",
    "sphinx.ext.viewcode",
    "sphinx-mathjax-offline",
    "tools.site.equations",
    "tools.site.pages",
    "tools.site.reference",
]

# The committed outputs are shown; `make test` checks that they are current.
nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
# MathJax can't measure the font inside a closed <details>, so it is given one scale for all.
mathjax3_config = {"chtml": {"matchFontHeight": False, "scale": 1.1}}

default_role = "code"
autodoc_default_options = {"members": True, "inherited-members": "BaseException, tuple, object"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give the types in words
autosummary_generate = False
napoleon_custom_sections = [("Attributes", "params_style")]  # allows several names on a line
napoleon_use_rtype = False
suppress_warnings = ["ref.python"]  # a type given in words, as in "shape", is no reference
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_title = f"imlib {release}"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_js_files = [("site.js", {"defer": "defer"})]
html_extra_path = ["_root"]
html_copy_source = False
html_show_copyright = False
html_theme_options = {
    "use_download_button": False,
    "footer_content_items": [],
    "navbar_persistent": [],  # the sidebar has a search box already
}
html_context = {"default_mode": "auto"}
