"""How DICOM nodes are named."""

import ipaddress
import re
from dataclasses import dataclass

from ..errors import EchoslideError

OWN_TITLE = "ECHOSLIDE"
VERIFICATION = "1.2.840.10008.1.1"  # the class of C-ECHO
_TITLE = r"(?P<title>[!-\[\]-~][ -\[\]-~]{0,15})"  # ASCII with no backslash
_DESTINATION = re.compile(
    _TITLE + r"@(\[(?P<six>[0-9a-fA-F:]+)\]|(?P<host>[A-Za-z0-9_.-]{1,253})):(?P<port>[0-9]{1,5})"
)


@dataclass(frozen=True)
class Destination:
    title: str
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Destination":
        found = _DESTINATION.fullmatch(text.strip())
        if not found or not 0 < int(found["port"]) < 2**16:
            raise EchoslideError(
                f"'{text[:80]}' is not TITLE@HOST:PORT, such as ARCHIVE@10.0.0.5:104. A title has up to 16 characters."
            )
        return cls(found["title"].strip(), found["six"] or found["host"], int(found["port"]))

    def __str__(self) -> str:
        return f"{self.title}@{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"


@dataclass(frozen=True)
class Sender:
    """A title can be claimed by anyone, so a sender is known by its address too."""

    title: str
    address: ipaddress.IPv4Address | ipaddress.IPv6Address

    @classmethod
    def parse(cls, text: str) -> "Sender":
        title, _, address = text.strip().rpartition("@")
        try:
            if re.fullmatch(_TITLE, title):
                return cls(title.strip(), ip_address(address.strip("[]")))
        except ValueError:
            pass
        raise EchoslideError(f"'{text[:80]}' is not a title and an IP address, such as SCANNER1@10.0.0.7.")


def ip_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    address = ipaddress.ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address
