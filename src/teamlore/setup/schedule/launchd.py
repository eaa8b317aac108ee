"""A job as a launchd property list."""

import plistlib
from xml.parsers.expat import ExpatError

from teamlore.setup.schedule.crontab import Job


def plist(job: Job, label: str, log: str) -> str:
    # A calendar interval that passes during sleep fires on waking, which a plain interval does not.
    fields = {
        "Label": label,
        "ProgramArguments": list(job.command),
        "EnvironmentVariables": dict(job.environment),
        "StartCalendarInterval": [{"Minute": minute} for minute in job.minutes],
        "RunAtLoad": True,
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    return plistlib.dumps(fields, sort_keys=False).decode()


def command(data: bytes) -> list[str]:
    """The words that a property list runs. None for one that cannot be read."""
    try:
        return [str(word) for word in plistlib.loads(data)["ProgramArguments"]]
    except (ValueError, ExpatError, LookupError, TypeError, AttributeError):
        return []
