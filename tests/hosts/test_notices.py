"""Limits, logins and reset times, in the words of hosts and of their providers."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import posix_only

from teamlore.hosts.headless.resets import seconds_until_reset
from teamlore.hosts.troubles import closing_notice, trouble_in

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
HOUR = 3600

LIMITS = [
    "Claude AI usage limit reached|1772456400",
    "You've hit your limit · resets 5pm (Europe/Vilnius)",
    "You’ve hit your usage limit. Upgrade to Pro or try again at 5:40 PM.",
    "You've hit your weekly limit",
    "5-hour limit reached ∙ resets 3pm",
    "You're out of extra usage · resets 9pm",
    "API Error: Request rejected (429) · Rate limited",
    'API Error: 429 {"type":"error","error":{"type":"rate_limit_error","message":"Slow down"}}',
    '{"type":"error","error":{"type":"rate_limit_error"}}',
    "[2026-03-02T12:00:00] ERROR: exceeded retry limit, last status: 429 Too Many Requests",
    "\x1b[31mError:\x1b[0m rate limit exceeded",
    "Error: rate limit",
    "429 Too Many Requests",
    "HTTP 429",
    "Rate limit reached for gpt-5 in organization org-1 on tokens per min. Please try again in 20s.",
    "Sorry, we're rate limited right now",
    "openai.RateLimitError: Error code: 429",
    "You have exhausted your daily quota on this model.",
    "RESOURCE_EXHAUSTED: Quota exceeded for metric generate_requests",
    "API Error: 529 Overloaded",
    "Error: usage limit reached\n    at send (/opt/agent/cli.js:10:5)\nExiting.",
    "Rate limit exceeded\nError: the agent exited with code 1",
    "Rate limit exceeded.\nYou should try again in 5 minutes, or add funds.",
]
LOGINS = [
    "Invalid API key · Please run /login",
    "Not logged in · Please run /login",
    "Error: not logged in. Run `agent login` first.",
    "OAuth token has expired. Please obtain a new token.",
    "Your access token could not be refreshed. Please log out and sign in again.",
    "unexpected status 401 Unauthorized: Incorrect API key provided",
    "401 Unauthorized",
    "Error: Unauthorized",
    "Error: Authentication required. Please run 'cursor-agent login' first.",
    "litellm.AuthenticationError: invalid x-api-key",
    "API key not valid. Please pass a valid API key.",
    "Missing environment variable: `OPENAI_API_KEY`.",
    "Credit balance is too low",
    "Quota exceeded. Check your plan and billing details.",
]
TALK = [
    "I could not get the rate limit exceeded page to render.",
    "Added a retry for 429 Too Many Requests, but the build is broken.",
    "The endpoint now answers a bad token with 401 Unauthorized",
    "FAILED tests/test_api.py::test_rate_limit - assert 200 == 429",
    "AssertionError: expected 401 Unauthorized, got 200 OK",
    "E   HTTPError: 429 Too Many Requests",
    "src/api.py:401: error: Name 'rate_limit' is not defined",
    "NameError: name 'RateLimitError' is not defined",
    "ModuleNotFoundError: No module named 'rate_limit'",
    "    raise RateLimitError('Rate limit exceeded')",
    "> Rate limit exceeded. Try again in 30 seconds.",
    "## Rate limits",
    "Working on the rate limit.",
    "Rate limiting is not finished",
    "docs/limits.md says: usage limit reached",
    "Error: 401 Unauthorized\n1 failed, 12 passed",
    "Error: 429 Too Many Requests\nTests: 1 failed",
    "Rate limit exceeded\nError: cannot write src/app.py",
    "Error: rate limit exceeded\n" + "compiling\n" * 10 + "build broke",
    "Error at line 429",
    "Wrote 401 lines",
    "Error: recursion limit reached",
    "OSError: Disk quota exceeded",
]


@pytest.mark.parametrize(
    ("output", "meaning"), [*((each, "rate-limit") for each in LIMITS), *((each, "login") for each in LOGINS)]
)
def test_a_closing_notice_is_recognised(output, meaning):
    assert trouble_in(closing_notice(f"Starting\n{output}\n", "Build it")) == meaning


@pytest.mark.parametrize("output", TALK)
def test_work_on_limits_and_logins_is_not_a_notice(output):
    assert closing_notice(output, "Build it") == ""


def test_an_echo_of_the_prompt_is_not_a_notice():
    prompt = "Show this when a client is too quick:\nRate limit exceeded\n"
    assert closing_notice(prompt, prompt) == ""
    assert closing_notice("Rate limit exceeded\n", prompt)


@pytest.mark.parametrize(
    ("notice", "seconds"),
    [
        (f"usage limit reached|{NOON.timestamp() + 90:.0f}", 90),
        (f'"resets_at": {NOON.timestamp() + 90:.0f}', 90),
        ("resets 5pm (Europe/Vilnius)", 3 * HOUR),
        ("resets 12am (UTC)", 12 * HOUR),
        ("Your limit will reset at 9:30am (UTC).", 21.5 * HOUR),
        ("resets Mar 5, 12pm (UTC)", 72 * HOUR),
        ("resets at 14:00 UTC", 2 * HOUR),
        ("blocked until 2026-03-02T14:00:00+01:00", HOUR),
        ("Please retry in 3600s.", HOUR),
        ("Please try again in 1m30.5s", 90.5),
        ("try again in 250ms", 0.25),
        ("Try again in 2 days, 3 hours and 1 minute.", 51 * HOUR + 60),
        ("Retry-After: 120", 120),
        ("retry after 2 minutes", 120),
        ("exceeded retry limit, last status: 429", None),
        ("Please wait and try again later.", None),
        ("resets 11:59am (UTC)", None),
        ("resets Feb 30, 1pm", None),
        ("resets at 2020-01-01T00:00:00Z", None),
    ],
)
def test_the_reset_time_is_read(notice, seconds):
    assert seconds_until_reset(notice, NOON) == seconds


@posix_only
def test_a_time_with_no_zone_is_local_even_across_a_change_of_clocks(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        found = [seconds_until_reset(f"try again at {at}.", NOON) for at in ("8:00 AM", "Mar 9th, 2026 7:00 AM")]
    time.tzset()
    assert found == [HOUR, (7 * 24 - 1) * HOUR]


@given(st.integers(1, 24 * 60 - 10), st.sampled_from(["resets %I:%M%p (UTC)", "retry at %H:%M UTC", "until %FT%TZ"]))
def test_any_time_within_a_day_reads_back(minutes, form):
    assert seconds_until_reset((NOON + timedelta(minutes=minutes)).strftime(form), NOON) == minutes * 60


@given(
    st.lists(st.sampled_from(["resets ", "retry in ", "99", "1", ":", "pm", " (A/../B)", "Feb ", "h", "|", "\n", "٣"]))
)
def test_no_notice_is_a_fault(pieces):
    notice = "".join(pieces)
    assert (seconds_until_reset(notice, NOON) or 1) > 0
    assert closing_notice(notice, "") == ""
