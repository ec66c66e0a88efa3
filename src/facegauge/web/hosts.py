"""The names under which the server answers.

Another site can point its own name at this machine (DNS rebinding), and its page then counts as
ours. So only names that no outsider can own are served, and addresses, which cannot be rebound.
"""

import ipaddress
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::\d{1,5})?")
_HOME_SUFFIXES = ("", ".local", ".lan", ".home", ".home.arpa", ".internal", ".localdomain")


@dataclass(frozen=True, slots=True)
class Hosts:
    """The host names under which the server answers. Loopback addresses always count.

    Attributes:
        names: The names, in lower case and without a port.
        any_address: Whether any IP address counts too.
    """

    names: frozenset[str] = frozenset({"localhost"})
    any_address: bool = False

    @classmethod
    def when_bound_to(cls, host: str, *, also: Iterable[str] = ()) -> Self:
        names = {"localhost", *also}
        shared = not is_loopback(host)
        if shared:
            machine = socket.gethostname()
            names |= {host, machine, "host.docker.internal"}
            names |= {machine.partition(".")[0] + suffix for suffix in _HOME_SUFFIXES}
        return cls(frozenset(map(_name_in, names)) - {""}, shared)

    def __contains__(self, header: str) -> bool:
        name = _name_in(header)
        return name in self.names or is_loopback(name) or (self.any_address and _is_address(name))


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ipaddress.ip_address(host).is_loopback)


def _name_in(header: str) -> str:
    found = _HOST.fullmatch(header.lower())
    return found["address"] or found["name"] if found else ""


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
