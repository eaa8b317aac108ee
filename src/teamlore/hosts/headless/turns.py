"""One fresh session of an agent, from its prompt to how it ended."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from teamlore.errors import LoreError
from teamlore.hosts import environment, troubles
from teamlore.hosts.driver import Heard, Request, Trouble
from teamlore.hosts.headless import command
from teamlore.hosts.headless.agents import Agent
from teamlore.hosts.headless.resets import seconds_until_reset
from teamlore.hosts.payloads import Payload
from teamlore.hosts.speaker import SIGNATURE
from teamlore.system import clock, processes
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask

_SHOWN_BYTES = 200


class CannotStart(LoreError):
    """The agent never began, and would not on another try."""


class _Hopeless(Exception):
    pass


class Outcome(NamedTuple):
    ended: Literal["ok", "failed", "timeout", "rate-limit", "login"]  # "ok" says nothing of the work.
    text: str = ""  # The agent's last message.
    cost: float | None = None  # Dollars, where the host reports them.
    retry_after: float | None = None  # Seconds until a rate limit lifts, where the host says.
    session: str = ""
    detail: str = ""  # Unless "ok": one line with the cause, and for "login" the next step.
    denied: tuple[str, ...] = ()  # What the host's permission checks refused.


class TurnedAway(LoreError):
    """A rate limit or a refused login kept the agent from answering."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.detail if outcome.ended == "login" else f"{outcome.detail} Try again later.")
        self.outcome = outcome


def turn(
    agent: Agent,
    prompt: str,
    *,
    cwd: str,
    env: Mapping[str, str] | None = None,
    seconds: float,
    on_line: Callable[[str], object] | None = None,
    on_start: Callable[[int], object] | None = None,
    commands: Sequence[str] = (),
    max_cost: float | None = None,
) -> Outcome:
    """Let `agent` work in `cwd`, or raise `CannotStart`.

    `env` is added to our environment. `on_line` gets short lines that are safe to print. The agent may run `commands`
    without asking. A host that can stop itself at `max_cost` dollars is told to.
    """
    variables = _environment(agent, cwd, env or {})
    request = Request("unrestricted" if agent.unrestricted else "edit", variables, commands, max_cost)
    return _session(agent, request, prompt, cwd, seconds, on_line, on_start)


def consult(
    agent: Agent,
    prompt: str,
    *,
    cwd: str,
    seconds: float,
    tools: bool = True,
    on_cost: Callable[[float], object] = lambda _: None,
) -> str:
    """The agent's answer to one question. With `tools` it may read files. Nothing is changed or remembered."""
    env = _environment(agent, cwd, {"TEAMLORE_HOOKS": "off", "TEAMLORE_CAPTURE": "off"})
    outcome = _session(agent, Request("read" if tools else "none", env), prompt, cwd, seconds, None, None)
    if outcome.cost is not None:
        on_cost(outcome.cost)
    if outcome.ended in ("login", "rate-limit"):
        raise TurnedAway(outcome)
    if outcome.ended != "ok":
        raise LoreError(f"{outcome.detail} Try again later.")
    if not outcome.text:
        raise LoreError(f"{agent.title} gave no answer. Try again, or choose another agent.")
    return outcome.text


def _environment(agent: Agent, cwd: str, added: Mapping[str, str]) -> dict[str, str]:
    """The session is not that of an agent that we may be running in, and is never taken for a person."""
    inherited = {*environment.markers(), *environment.session_variables()}
    env = {name: value for name, value in {**os.environ, **added}.items() if name not in inherited}
    # A host may take its folder from PWD.
    return {**env, "PWD": os.path.abspath(cwd), "TEAMLORE_AGENT": added.get("TEAMLORE_AGENT") or agent.author}


def _session(
    agent: Agent,
    request: Request,
    prompt: str,
    cwd: str,
    seconds: float,
    on_line: Callable[[str], object] | None,
    on_start: Callable[[int], object] | None,
) -> Outcome:
    heard, is_command = Heard(), agent.name == "command"
    launch = agent.driver.launch(request._replace(checkout=agent.checkout))
    inside = os.path.join(os.path.abspath(cwd), "")
    started = False
    # A command may start a host too, whose transcript would pass off the conversations that we quote as newly typed.
    if not is_command or request.access == "none":
        prompt = f"{prompt.rstrip()}\n\n{SIGNATURE}\n"

    def start(pid: int) -> None:
        nonlocal started
        started = True
        if on_start:
            on_start(pid)

    def listen(line: str) -> None:
        for shown in _hear(agent, line, heard):
            if on_line and shown.strip():
                on_line(_safe(shown.replace(inside, ""), _SHOWN_BYTES))
        if heard.hopeless and not is_command:
            raise _Hopeless

    try:
        ran = processes.run(
            agent.command if is_command else [agent.command, *launch.arguments],
            cwd=cwd,
            env={**request.env, **launch.env},
            stdin=prompt.encode("utf-8", "replace"),
            seconds=seconds,
            on_line=listen,
            on_start=start,
        )
    except _Hopeless:
        ran = processes.Ran(1, "", "", False, 0)
    except LoreError as error:
        if started:
            raise
        raise CannotStart(str(error)) from None
    if is_command:
        command.conclude(ran, prompt, heard)
    return _outcome(agent, ran, heard, seconds)


def _hear(agent: Agent, line: str, heard: Heard) -> list[str]:
    if event := _event(line):
        shown = list(agent.driver.hear(event, heard))
        heard.retrying = "" if shown else heard.retrying
        return shown
    if agent.driver.RETRYING and (retry := re.search(agent.driver.RETRYING, line[:4000])):
        heard.retrying = retry[1]
        return [f"request failed: {retry[1]}"]
    return [line] if agent.name == "command" else []


def _event(line: str) -> Payload:
    try:
        return json.loads(line) if line.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}


def _outcome(agent: Agent, ran: processes.Ran, heard: Heard, seconds: float) -> Outcome:
    denied = tuple(dict.fromkeys(_safe(each, _SHOWN_BYTES) for each in heard.denied))
    outcome = Outcome("ok", heard.text.strip(), heard.cost, session=heard.session, denied=denied)
    if not ran.code and not heard.error:
        return outcome
    cause, trouble = _cause(agent, ran, heard)
    said = _safe(cause, 400).rstrip(".")
    if trouble == "login":
        return outcome._replace(ended=trouble, detail=f"{agent.title} was refused: {said}. {agent.driver.LOG_IN}")
    if trouble == "rate-limit":
        wait = seconds_until_reset(cause, clock.now()) if heard.retry_after is None else heard.retry_after
        return outcome._replace(ended=trouble, retry_after=wait, detail=f"{agent.title} hit a limit: {said}.")
    if ran.timed_out:
        limit = f"{seconds / 60:.3g} min" if seconds >= 60 else f"{seconds:.3g} s"
        return outcome._replace(ended="timeout", detail=f"{agent.title} was stopped at its time limit of {limit}.")
    _check_started(agent, ran, heard, said or f"exit code {ran.code}")
    detail = f"{agent.title} failed{_how(ran.code)}"
    return outcome._replace(ended="failed", detail=f"{detail}: {said}." if said else f"{detail}.")


def _cause(agent: Agent, ran: processes.Ran, heard: Heard) -> tuple[str, Trouble]:
    """The host's words for what went wrong, and whether that is a rate limit or a refused login."""
    if ran.timed_out and heard.retrying:
        return heard.retrying, troubles.trouble_in(heard.retrying)
    cause = heard.error or troubles.last_words(ran.errors)
    trouble = heard.trouble or agent.driver.EXIT_CODES.get(ran.code, "")
    if agent.name == "command":
        return cause or troubles.last_words(ran.output), trouble
    if trouble or ran.timed_out:
        return cause, trouble
    return cause, troubles.trouble_in(cause)


def _check_started(agent: Agent, ran: processes.Ran, heard: Heard, cause: str) -> None:
    if agent.name == "command":
        if command.never_started(ran):
            raise CannotStart(f"{agent.title} did not start: {cause}. Check the command.")
    elif ran.code > 0 and not (heard.session or heard.error):
        step = f"Check that `{agent.driver.PROGRAM}` runs here and is current."
        raise CannotStart(f"{agent.title} did not start: {cause}. {step}")


def _how(code: int) -> str:
    if code < 0:
        return f" by signal {-code}"
    return f" with exit code {code}" if code else ""


def _safe(text: str, limit: int) -> str:
    return one_line(mask(troubles.uncoloured(text[: limit * 10])), limit)
