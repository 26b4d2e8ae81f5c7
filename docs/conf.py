"""The read-along site. Its source is the whole repository, so that one link works everywhere."""

project = "imlib"
root_doc = "docs/index"
include_patterns = ["docs/*.md", "notebooks/*.ipynb", "notebooks/*/*.ipynb"]
exclude_patterns = ["**/.ipynb_checkpoints", ".venv", "build"]
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]

# The committed outputs are shown; `make test` checks that they are current.
nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give the types in words
autodoc_preserve_defaults = True
autosummary_generate = False
napoleon_custom_sections = [("Attributes", "params_style")]  # allows several names on a line
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_title = "imlib"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_extra_path = ["_root"]
html_copy_source = False
html_show_copyright = False
html_theme_options = {
    "use_download_button": False,
    "footer_content_items": [],
    "navbar_persistent": [],  # the sidebar has a search box already
}
html_context = {"default_mode": "light"}  # the figures are drawn on white
