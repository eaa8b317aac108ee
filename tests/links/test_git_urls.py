import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.links import git_urls


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/acme/hand-book.git",
        "https://ada@example.com:8443/acme/handbook/",
        "ssh://git@example.com:2222/acme/handbook.git",
        "ssh://git@[::1]:2222/acme/handbook@2.git",
        "git@example.com:acme/handbook.git",
        "git@example.com:v3/acme/ext",
        "work:handbook",
        "git://127.0.0.1:9418/handbook",
        "file:///srv/git/my%20handbook",
        "codecommit::eu-west-1://profile@handbook",
        "/srv/git/-handbook",
        "../my handbook (é)",
        "./-handbook",
        "~/handbook",
        r"C:\git\handbook",
        r"\\server\git\handbook",
    ],
)
def test_every_kind_of_address_that_git_takes_is_allowed(url):
    assert git_urls.fault(url) == ""
    assert git_urls.shown(url) == url


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("--upload-pack=touch x", "option"),
        ("-u", "option"),
        ("ssh://-oProxyCommand=x/y", "option"),
        ("ssh://%2doProxyCommand=x/y", "option"),
        ("ssh://git@-oProxyCommand=x/y", "option"),
        ("[-oProxyCommand=x]:y", "option"),
        ("example.com:--upload-pack=x", "option"),
        ("helper::--option", "option"),
        ("ext::sh -c x", "command"),
        ("EXT::sh -c x", "command"),
        ("ext://x", "command"),
        ("gcrypt::ext::sh -c x", "command"),
        ("fd::0", "command"),
        ("https://example.com/a\nhost=other", "control"),
        (" --upload-pack=x", "white space"),
        ("", "empty"),
        ("x" * 100_000, "longer"),
    ],
    ids=lambda value: value[:30],
)
def test_an_option_or_a_command_is_refused(url, cause):
    assert cause in git_urls.fault(url)


@pytest.mark.parametrize(
    "url",
    [
        "https://ada:hunter2@example.com/x",
        "https://ada:hun/ter2@example.com/x",
        "https://ada:p@hunter2@example.com/x",
        "https://:hunter2@example.com/x",
        "gcrypt::https://ada:hunter2@example.com/x",
        "ada:hunter2@example.com:x",
        f"https://{'hunter2' * 6}@example.com/x",
        f"https://ghp_{'hunter2' * 4}@example.com/x",
        "https://example.com/x?private_token=hunter2",
    ],
)
def test_a_password_is_refused_and_never_shown(url):
    assert "password" in git_urls.fault(url)
    assert "ter2" not in git_urls.shown(url)


def test_spellings_of_one_repository_are_one():
    spellings = ("https://Example.com/acme/x/", "git@example.com:acme/x.git", "ssh://git@example.com:22/acme/x.git")
    assert len(set(map(git_urls.identity, spellings))) == 1
    assert {git_urls.name(url) for url in (*spellings, "../x/.git", r"C:\acme\x")} == {"x"}
    assert git_urls.identity("git://example.com:1/x") != git_urls.identity("git://example.com:2/x")


@pytest.mark.parametrize(
    ("base", "wanted"),
    [
        ("https://example.com/acme/a.git/", "https://example.com/acme/b"),
        ("https://example.com", "https://example.com/b"),
        ("git@example.com:acme/a.git", "git@example.com:acme/b"),
        ("helper::https://example.com/a", "helper::https://example.com/b"),
        ("/srv/a/.git", "/srv/b"),
    ],
)
def test_a_relative_link_of_a_linked_store_is_its_neighbour(base, wanted):
    assert git_urls.joined(base, "../b") == wanted


PIECES = ("-", "ext", "::", "://", ":", "@", "/", "..", "https", "file", "host", "[", "]", " ", "\x1b", "\\", "%2d")
urls = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join)


@given(urls, urls)
def test_any_text_is_judged_and_shown_safely(url, other):
    assert git_urls.fault(url) or not url.lstrip().startswith(("-", "ext::"))
    assert git_urls.shown(url).isprintable() or not url.isprintable()
    assert "\x1b" not in git_urls.shown(url) + git_urls.name(url)
    assert git_urls.identity(url) is not None
    assert git_urls.joined(url, other)
