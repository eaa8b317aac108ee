"""What a person does in the browser."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

sizes = pytest.mark.parametrize("screen", ["desktop", "phone"])
on_a_phone = pytest.mark.parametrize("screen", ["phone"])  # What works with so little room works with more.

LONG = "\n\n".join(f"Paragraph {n}. " + "It was weighed with care, and at some length. " * 7 for n in range(12))


def visit(page, url, path, /, **query):
    page.goto(url.replace("/?", f"{path}?" + "".join(f"{name}={value}&" for name, value in query.items())))


def card(page, record):
    return page.locator(f"#card-{record.id}")


def press(page, record, name):
    card(page, record).get_by_role("button", name=name, exact=True).click()


def keys(page, text):
    """Type, after the moment that a person takes to see what has just come up."""
    page.wait_for_load_state()
    expect(page.locator("[aria-disabled], form[aria-busy]")).to_have_count(0)
    page.keyboard.type(text)


def said(page, words):
    expect(page.locator("#said")).to_contain_text(words)


def alerted(page, words):
    alert = page.get_by_role("alert").filter(has_text=words)
    expect(alert).to_be_focused()
    expect(alert).to_be_in_viewport(ratio=0.9)


def held_back(page, path):
    """Requests to `path` wait in the list that is returned, until the test lets them go."""
    held = []
    page.route(f"**{path}?*", lambda route: held.append(route) if route.request.method == "POST" else route.continue_())
    return held
