import os
import shutil
import socket
from urllib.parse import urlsplit

import pytest

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def markup():
    """One sentence that HTML, Markdown, LaTeX or a template would each change."""
    return '<img src=x onerror="alert(1)"><b>粗</b>**星**$$x^2$$`${7*7}`{{7*7}}&amp;'


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)


@pytest.fixture
def page(browser):
    """Fails the test if the page asks for anything off loopback, or opens a dialog."""
    faults = []

    def keep_local(route):
        address = urlsplit(route.request.url)
        if address.scheme == "file" or address.hostname == "127.0.0.1":
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    with browser.new_context(service_workers="block") as context:
        context.route("**/*", keep_local)
        page = context.new_page()
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert not faults


@pytest.fixture
def port(monkeypatch):
    """A free port for a demo. Fails the test if Python tries to reach any other address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    refused = []

    def guarded(original, target_of):
        def call(*args, **kwargs):
            if target_of(args) != address:
                refused.append(target_of(args))
                raise OSError("refused by the test")
            return original(*args, **kwargs)

        return call

    monkeypatch.setattr(socket, "getaddrinfo", guarded(socket.getaddrinfo, lambda args: args[:2]))
    monkeypatch.setattr(socket.socket, "connect", guarded(socket.socket.connect, lambda args: args[1]))
    monkeypatch.setattr(os, "environ", os.environ.copy())  # the demo edits it
    yield address[1]
    assert not refused
