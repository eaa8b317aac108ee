"""Ask an agent for an answer in a set form, and once more if it gives another."""

from collections.abc import Callable
from typing import TypeVar

from teamlore.errors import LoreError, Unreadable
from teamlore.hosts.headless.agents import Agent
from teamlore.hosts.headless.turns import consult
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask

T = TypeVar("T")


class Refused(LoreError):
    """Neither answer could be used. The message says what was wrong with the second."""

    def __init__(self, fault: str, answer: str) -> None:
        super().__init__(fault)
        self.answer = mask(answer)


def ask(
    agent: Agent,
    prompt: str,
    read: Callable[[str], T],
    *,
    cwd: str,
    seconds: float,
    tools: bool = True,
    on_retry: Callable[[str], object] = lambda _: None,
    on_cost: Callable[[float], object] = lambda _: None,
) -> T:
    """What `read` makes of the answer. It raises `Unreadable` with a reason, which the agent is told."""
    try:
        return read(consult(agent, prompt, cwd=cwd, seconds=seconds, tools=tools, on_cost=on_cost))
    except Unreadable as error:
        fault = one_line(error.reason, 1000)
    on_retry(fault)
    again = f"{prompt.rstrip()}\n\n# Your last answer was refused\n\n{fault}. Answer again, in full.\n"
    answer = consult(agent, again, cwd=cwd, seconds=seconds, tools=tools, on_cost=on_cost)
    try:
        return read(answer)
    except Unreadable as error:
        raise Refused(one_line(error.reason, 1000), answer) from None
