"""These tests need Playwright and Chromium, so only `make test-browser` runs them."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 60_000  # milliseconds, since a page may have to compile its code

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def site(catalogue):
    command = [sys.executable, "-m", "ggmcat", "serve", "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Install Chromium, and put it on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(browser, site):
    """A page that fails its test on a script's error, a blocked resource or an outside request."""
    page, faults = browser.new_page(base_url=site), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    page.on("request", lambda sent: sent.url.startswith((site, "file:")) or faults.append(sent.url))
    yield page
    page.close()
    assert not faults
