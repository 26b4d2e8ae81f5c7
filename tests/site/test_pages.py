"""Every page of the site, as a reader meets it. `make test-site` builds it first."""

import csv
import os
from pathlib import Path
from unittest import mock
from urllib.parse import quote, unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools import contents, pairs
from tools.kernels import execute
from tools.site import equations, reference

SITE = contents.ROOT / "build" / "site"
MANUAL = sorted(f"docs/{path.stem}.html" for path in contents.ROOT.glob("docs/*.md"))
NOTEBOOKS = {
    source.relative_to(contents.ROOT).with_suffix(".html").as_posix(): source
    for source in contents.sources()
}
REFERENCE = [f"docs/reference/{reference.page(thing)}.html" for thing in reference.names()]

UNFOLD = "document.querySelectorAll('article details').forEach(each => each.open = true)"
SETTLE = """async () => {
    await document.fonts.ready;
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
}"""
# What sticks out of the article, or is clipped, without being in a box that says that it scrolls.
CUT_OFF = """() => {
    const edges = document.querySelector("article").getBoundingClientRect();
    const isCutOff = (each) => {
        const { left, right, width } = each.getBoundingClientRect();
        const clips = getComputedStyle(each).overflowX !== "visible";
        return width > 1 && (
            right > edges.right + 1 || left < edges.left - 1
            || clips && each.scrollWidth > each.clientWidth + 1
        );
    };
    return [...document.querySelectorAll("article *:not(mjx-container *)")]
        .filter((each) => !each.closest(".scrolls") && isCutOff(each))
        .map((each) => each.outerHTML.slice(0, 200));
}"""
RAW_TEX = r"""() => {
    const copy = document.body.cloneNode(true);
    copy.querySelectorAll("pre, code, script, style, mjx-container").forEach((e) => e.remove());
    return copy.textContent.match(/.{0,30}(\\[a-zA-Z(\[]|\$).{0,30}/g) ?? [];
}"""


def check_widths(page):
    page.evaluate(UNFOLD)
    page.add_style_tag(content="* { transition: none !important }")  # or the sidebars slide
    for width in [390, 1280]:
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate(SETTLE)
        assert page.evaluate(CUT_OFF) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value


@pytest.mark.parametrize("path", [*MANUAL, *NOTEBOOKS])
def test_maths_is_typeset_and_nothing_is_cut_off(visit, path):
    page = visit(path)
    assert page.evaluate(RAW_TEX) == []
    assert page.locator("mjx-merror, mjx-mtext[style*=red]").all_text_contents() == []
    assert page.locator("article .math:not(:has(mjx-container))").all_text_contents() == []
    check_widths(page)
    assert page.locator(".cell_input .scrolls").all_text_contents() == []
    for image in page.locator("article img").all():
        alt = image.get_attribute("alt")
        assert len(alt.split()) >= 4 and image.evaluate("image => image.naturalWidth"), alt


@pytest.mark.parametrize("path", REFERENCE)
def test_a_reference_page_fits_and_links_to_its_source(visit, path):
    page = visit(path)
    assert page.locator("dl.py > dt").first.locator(".viewcode-link").count() == 1
    check_widths(page)


@pytest.mark.parametrize("path", NOTEBOOKS)
def test_a_notebook_s_folds_sliders_and_downloads_work(visit, path):
    page, notebook = visit(path), pairs.read_executed(NOTEBOOKS[path])
    cells = pairs.code_cells(notebook)
    shown = [cell for cell in cells if not pairs.FOLDS.keys() & pairs.tags(cell)]
    expect(page.locator(".cell_input:visible")).to_have_count(len(shown))
    page.evaluate(UNFOLD)
    expect(page.locator(".cell_input:visible")).to_have_count(len(cells))

    boxes = page.locator(".sliders").all()
    assert len(boxes) == sum(map(pairs.is_slider, cells))
    for box in boxes:
        for slider in box.locator("input").all():
            slider.press("Home")
            first = box.locator(".frame").screenshot()
            slider.press("End")
            assert box.locator(".frame").screenshot() != first

    copy = download(page, page.locator(".downloads a[href$='.ipynb']"))
    note, *rest = nbformat.read(copy.path(), as_version=4).cells
    assert "pip install" in note.source and rest == notebook.cells
    for name in notebook.metadata.figures:
        file = download(page, page.get_by_role("link", name=name, exact=True).first)
        assert file.path().read_bytes() == (contents.FIGURES / name).read_bytes()
    for link in page.locator("a.csv").all()[:2]:  # Chromium blocks a long run of downloads
        rows = list(csv.reader(download(page, link).path().read_text("utf-8").splitlines()))
        table = link.locator("xpath=preceding-sibling::*[1]//table")
        assert len(rows) == table.locator("tr").count()
        assert rows[0] == table.locator("thead tr:first-child th").all_text_contents()


def test_a_downloaded_notebook_runs_on_the_downloaded_wheel(visit, tmp_path):
    page = visit("notebooks/paper/5_many_normal_means.html")
    page.get_by_text("Download this notebook").click()
    for suffix in [".ipynb", ".whl"]:
        file = download(page, page.locator(f".downloads a[href$='{suffix}']"))
        file.save_as(tmp_path / file.suggested_filename)
    (saved,), (wheel,) = tmp_path.glob("*.ipynb"), tmp_path.glob("*.whl")
    assert wheel.name in page.locator(".downloads pre").text_content()
    notebook = nbformat.read(saved, as_version=4)
    install = f"import sys; sys.path.insert(0, {str(wheel)!r}); import imlib; print(imlib.__file__)"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(install))
    with mock.patch.dict(os.environ):
        outputs = pairs.all_outputs(execute(notebook, {}, cwd=tmp_path, strict=True))
    assert outputs[0].text.startswith(str(wheel)) and pairs.images(outputs)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("4.3", "5_many_normal_means"),
        ("§5.2.2", "7_gamma_mean"),
        ("section 4.1", "3_correlation"),
        ("Behrens", "6_behrens_fisher"),
        ("rstar", "docs/methods"),
        ("gamma_mean", "reference/imlib.gamma_mean"),
    ],
)
def test_the_first_search_result_is_the_right_page(visit, query, expected):
    page = visit(f"search.html?q={quote(query)}")
    expect(page.locator(".search-summary")).to_contain_text("finished", timeout=60_000)
    assert expected in page.locator("ul.search a").first.get_attribute("href")


def test_the_front_page_has_a_result_the_map_and_numbered_sections(visit):
    page = visit("docs/index.html")
    mapped = page.locator("#the-map a").evaluate_all("links => links.map(link => link.href)")
    missing = [path for path in NOTEBOOKS if not any(path in link for link in mapped)]
    assert missing == ["notebooks/start_here.html"]
    expect(page.locator(".bd-sidebar-primary")).to_contain_text("§4.3 Many normal means")
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("article img").click()
    assert page.locator("dialog.enlarged img").bounding_box()["width"] > 700
    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.locator("dialog.enlarged")).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_colours_follow_the_system(visit, scheme):
    page = visit("docs/index.html")
    page.emulate_media(color_scheme=scheme)
    expect(page.locator("html")).to_have_attribute("data-theme", scheme)


def test_every_link_within_the_site_leads_somewhere():
    pages = {
        path: BeautifulSoup(path.read_bytes(), "html.parser")
        for path in (SITE / name for name in [*MANUAL, *NOTEBOOKS, *REFERENCE])
    }
    broken = []
    for path, page in pages.items():
        for link in (urlsplit(tag["href"]) for tag in page.select("article a[href]")):
            target = Path(os.path.normpath(path.parent / unquote(link.path))) if link.path else path
            is_lost = link.fragment and target in pages and not pages[target].find(id=link.fragment)
            if not link.scheme and (is_lost or not target.is_file()):
                broken.append(f"{path.name}: {link.geturl()}")
    assert broken == []


def test_an_equation_is_cut_only_outside_its_brackets():
    tex = r"P\{X = x\} \le \left(a = b\right) = \begin{cases} 1 & y = 0 \end{cases} \not= c"
    assert equations.split_before(equations.RELATIONS, tex) == [
        r"P\{X = x\}",
        r"\le \left(a = b\right)",
        r"= \begin{cases} 1 & y = 0 \end{cases} \not= c",
    ]
