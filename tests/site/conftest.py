"""The built site, served on this machine, in a browser that can reach nothing else."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from tools.contents import ROOT

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def address():
    # Served from a folder, as GitHub Pages does, so that a link to "/" would be caught.
    handler = partial(QuietHandler, directory=ROOT / "build")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.exit("Install Chromium, or set CHROMIUM to the path of Chrome or Chromium.", 1)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, address):
    """Open a page once its maths is typeset. A script error or a failed request fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.route(lambda url: not url.startswith(address), lambda route: route.abort())
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith((address, "blob:")) or faults.append(sent))
    page.on("response", lambda reply: reply.status < 400 or faults.append(reply))

    def open_page(path):
        page.goto(address + path)
        page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
        return page

    yield open_page
    context.close()
    assert faults == []
