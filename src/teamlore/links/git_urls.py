"""Git URLs as text. One may come from a config that a stranger committed, so none is trusted."""

import posixpath
import re
from urllib.parse import unquote

from teamlore.text import secrets
from teamlore.text.plain import one_line

_LONGEST = 2000
_HELPER = re.compile(r"([a-z][a-z0-9+.-]*)::(.*)", re.I | re.S)
_FULL = re.compile(r"(?P<start>[a-z][a-z0-9+.-]*://(?P<host>[^/]*))(?P<path>.*)", re.I | re.S)
_SCP = re.compile(r"(?P<start>(?P<host>(?:[^/@]*@)?(?:\[[^/\]]*\]|[^/\\:]+)):)(?P<path>.*)", re.S)
_DRIVE = re.compile(r"[a-z]:[/\\]", re.I)
_RUNS_A_COMMAND = re.compile(r"(?:^|::)(?:ext|fd):[:/]", re.I)
# In each, the group is what stands before the secret.
_CREDENTIALS = (
    r"(://[^/:\[]*:)(?!\d*/)[^@]*(?:@[^/@]*)*(?=@)",
    r"^([^/:@]{2,}:)(?!:)[^/@]+(?=@[^/]*:)",
    r"(https?://)[a-z0-9]{32,}(?=@)",
    r"([?&;][\w-]*(?:token|password|secret)=)[^&]*",
)


def fault(url: str) -> str:
    """Why this must not be given to git, or nothing."""
    if not url.strip():
        return "it is empty"
    if len(url) > _LONGEST:
        return f"it is longer than {_LONGEST:,} characters"
    if not url.isprintable() or url != url.strip():
        return "it holds a control character or stray white space"
    if _RUNS_A_COMMAND.search(url):
        return "that transport runs a command"
    address = _address(url)
    remote = _remote(address)
    pieces = [url, address]
    if remote:
        pieces += [remote["host"], remote["host"].rpartition("@")[2], remote["path"]]
    if any(unquote(piece).lstrip("[").startswith("-") for piece in pieces):
        return "git would take it for an option"
    if _masked(url) != url:
        return "it holds a password or a token, which must not be committed (use a git credential helper or SSH)"
    return ""


def overreach(base: str, url: str) -> str:
    """Why the store at `base` may not send us on to `url`, or nothing. Git holds submodules to the same rule."""
    if local_path(base) or _transport(url) in ("https", "http", "ssh", "git"):
        return ""
    if local_path(url):
        return "a store on another machine may not name a folder on this one"
    return "" if _transport(url) == _transport(base) else "it needs a transport that you did not choose"


def shown(url: str) -> str:
    """For a message: on one line, and with no password."""
    return one_line(_masked(url[:_LONGEST]), 200)


def is_path(url: str) -> bool:
    return not _HELPER.match(url) and not _remote(url)


def is_relative(url: str) -> bool:
    return is_path(url) and not url.startswith(("/", "\\", "~")) and not _DRIVE.match(url)


def local_path(url: str) -> str:
    """The path on this machine that a URL names, or nothing when it names another machine."""
    remote = _FULL.match(url)
    if remote and url.lower().startswith("file:"):
        path = unquote(remote["path"])
        return path[1:] if _DRIVE.match(path[1:]) else path
    return url if is_path(url) else ""


def joined(base: str, relative: str) -> str:
    """`relative` as the repository at `base` means it. As for a submodule, `../x` is its neighbour."""
    address = _address(base)
    remote = _remote(address)
    start = base.removesuffix(address) + (remote["start"] if remote else "")
    path = base.removeprefix(start).replace("\\", "/").rstrip("/").removesuffix("/.git")
    if remote and "://" in remote["start"]:
        path = path or "/"
    return start + posixpath.normpath(posixpath.join(path, relative.replace("\\", "/")))


def identity(url: str) -> str:
    """What the spellings of one remote repository share, whatever the transport and the user."""
    remote = _remote(_address(url))
    if not remote:
        return url
    host = re.sub(r":(?:22|80|443|9418)$", "", remote["host"].rpartition("@")[2].lower())
    return f"{host}/{_bare(remote['path']).lstrip('/')}"


def name(url: str) -> str:
    """What a person calls the repository."""
    return one_line(re.split(r"[/:]", _bare(url.replace("\\", "/")))[-1], 60) or "linked"


def _address(url: str) -> str:
    """Without the name of a remote helper, as in `gcrypt::https://…`."""
    helper = _HELPER.match(url)
    return helper[2] if helper else url


def _transport(url: str) -> str:
    named = _HELPER.match(url) or _FULL.match(url)
    return url.partition(":")[0].lower() if named else "file" if is_path(url) else "ssh"


def _remote(address: str) -> re.Match[str] | None:
    return None if _DRIVE.match(address) else _FULL.match(address) or _SCP.match(address)


def _bare(path: str) -> str:
    return path.rstrip("/").removesuffix(".git").rstrip("/")


def _masked(url: str) -> str:
    for shape in _CREDENTIALS:
        url = re.sub(shape, r"\1[secret]", url, flags=re.I)
    return secrets.mask(url)
