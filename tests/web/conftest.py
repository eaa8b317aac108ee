import os
import shutil
import threading

import pytest
from support import IN_CI, MACHINE

from teamlore.records.actor import Actor
from teamlore.store.store import Store
from teamlore.web import server


@pytest.fixture
def person(repo):
    return Store.open(str(repo.path))


@pytest.fixture
def codex(repo):
    return Store.open(str(repo.path), Actor("codex", "s1"))


@pytest.fixture
def addresses():
    return []


@pytest.fixture
def serve(addresses):
    """Start the real server for a store, in a thread. Returns its address."""
    started = []

    def start(store):
        listener, token = server.listen(0), os.urandom(16).hex()
        running = server.server(store, token)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        started.append((running, thread, listener))
        addresses.append(server.address(listener, token))
        return addresses[-1]

    yield start
    for running, thread, listener in started:
        running.should_exit = True
        thread.join()
        listener.close()


@pytest.fixture
def url(serve, person):
    return serve(person)


@pytest.fixture(scope="module")
def browser():
    """One for each module, since Playwright holds this thread's event loop while it runs."""
    absent = pytest.fail if IN_CI else pytest.skip
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        absent("Playwright is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        program = shutil.which("chromium", path=MACHINE["PATH"]) or playwright.chromium.executable_path
        if not os.path.exists(program):
            absent("Chromium is not installed; run `playwright install chromium`")
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def screen():
    return "desktop"


@pytest.fixture
def page(browser, screen, url, addresses):
    """A tab that fails its test on a script error, a breach of the security policy or a request to anywhere else."""
    width, height = {"desktop": (1280, 800), "phone": (375, 667)}[screen]
    context = browser.new_context(viewport={"width": width, "height": height})
    tab, faults = context.new_page(), []

    def is_ours(address):
        return address.startswith(("data:", *(each.partition("?")[0] for each in addresses)))

    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    tab.on("request", lambda sent: is_ours(sent.url) or faults.append(sent.url))
    yield tab
    context.close()
    assert not faults
