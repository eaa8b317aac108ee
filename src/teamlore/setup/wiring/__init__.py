"""Connecting agent hosts to the store, disconnecting them, and telling whether it works."""

from teamlore.setup.wiring.edit import Change
from teamlore.setup.wiring.health import HostHealth, host_health
from teamlore.setup.wiring.install import Wiring, default_agents, unwire, wire

__all__ = ["Change", "HostHealth", "Wiring", "default_agents", "host_health", "unwire", "wire"]
