"""Starting an agent with nobody at the keyboard. Each host's `headless.py` is a `driver.Driver`."""

from teamlore.hosts.headless.agents import NAMES, Agent, choose
from teamlore.hosts.headless.asking import Refused, ask
from teamlore.hosts.headless.turns import CannotStart, Outcome, TurnedAway, consult, turn

__all__ = ["NAMES", "Agent", "CannotStart", "Outcome", "Refused", "TurnedAway", "ask", "choose", "consult", "turn"]
