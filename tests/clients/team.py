"""The real clients, and a repository in which they work."""

import pytest

from clients import claude, codex, copilot, gemini, opencode

HEADLESS = (claude, codex, gemini, opencode)  # Those that the loop can run.
ALL = (*HEADLESS, copilot)


def each(*clients):
    return pytest.mark.parametrize("client", clients, ids=[client.NAME for client in clients])


def connect(repo, *clients):
    """Wire the clients, commit that, and answer their trust prompts."""
    repo.lore("init", "--agents", ",".join(client.NAME for client in clients))
    repo.commit("Add teamlore")
    for client in clients:
        client.trust(repo)
