"""With no sign-in, only the account that started the server is let in. Clinics' computers are shared."""

import ipaddress
import os
import secrets
import sys
from pathlib import Path

from starlette.requests import HTTPConnection

PARAMETER = "launch"
SECRET = secrets.token_urlsafe()  # of the launch link, for where the system does not tell whose a connection is

_TABLES = {4: Path("/proc/net/tcp"), 6: Path("/proc/net/tcp6")}
_ESTABLISHED = "01"


def cookie_name(connection: HTTPConnection) -> str:
    """Browsers share cookies among a host's ports, and two servers must not overwrite each other's."""
    return f"echoslide_launch_{connection.scope['server'][1]}"


def is_secret(text: str | None) -> bool:
    return secrets.compare_digest((text or "").encode(), SECRET.encode())


def is_owner(connection: HTTPConnection) -> bool:
    if is_secret(connection.cookies.get(cookie_name(connection))):
        return True
    account = account_of(connection.scope["client"], connection.scope["server"])
    return account is not None and account == os.getuid()


def account_of(client: tuple[str, int], server: tuple[str, int]) -> int | None:
    """The user id of the program at the other end of a loopback connection, where Linux's table of sockets has it."""
    table = _TABLES[ipaddress.ip_address(client[0]).version]
    if not table.exists():
        return None
    # A socket that is closing is listed as root's, so only one that is still open counts.
    wanted = f" {_as_listed(*client)} {_as_listed(*server)} {_ESTABLISHED} "
    with table.open(encoding="ascii") as lines:
        for line in lines:
            if wanted in line:
                _queues, _timer, _retries, account, *_ = line.partition(wanted)[2].split()
                return int(account)
    return None


def _as_listed(host: str, port: int) -> str:
    """In hexadecimal, as 32-bit words in the processor's own order."""
    packed = ipaddress.ip_address(host).packed
    words = (int.from_bytes(packed[start : start + 4], sys.byteorder) for start in range(0, len(packed), 4))
    return "".join(f"{word:08X}" for word in words) + f":{port:04X}"


def announcement(host: str, port: int) -> str:
    link = f"http://{f'[{host}]' if ':' in host else host}:{port}/?{PARAMETER}={SECRET}"
    if _TABLES[4].exists():
        return f"  Only your own account is let in. If that address refuses you, open {link}\n"
    return f"  Open this link, which lets only you in:\n\n  {link}\n"
