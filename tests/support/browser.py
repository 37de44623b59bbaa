"""Fixtures: Chromium, and a customer's site on an origin of its own."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import unavailable

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
USER_AGENT = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36"
)
PHONE = {"width": 390, "height": 844}

expect.set_options(timeout=20_000)


def launch(playwright):
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(
        executable_path=path or unavailable("Chromium is not installed."), args=QUIET
    )


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://localhost:{self.server_port}"
        self.pages = {}

    def add(self, path, body, content_type="text/html; charset=utf-8", headers=None):
        """Serve `body` (text, or a function that returns it) at `path`. Returns its URL."""
        self.pages[path] = (body, {"Content-Type": content_type, **(headers or {})})
        return self.url + path


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body, headers = self.server.pages.get(urlsplit(self.path).path, (None, {}))
        content = (body() if callable(body) else body or "").encode()
        self.send_response(404 if body is None else 200)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with Site() as served:
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def new_page(browser):
    """Opens a page with storage of its own: a new visitor. Takes a context's options."""
    contexts = []

    def open_page(**options):
        contexts.append(browser.new_context(**{"user_agent": USER_AGENT} | options))
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def signed_in_page(server, signed_in, new_page):
    """A page of the owner's, on which `goto` takes a path."""
    page, name = new_page(base_url=server.url), settings.SESSION_COOKIE_NAME
    cookie = {"name": name, "value": signed_in.cookies[name].value, "url": server.url}
    page.context.add_cookies([cookie])
    return page
