"""Who is acting."""

import getpass
from dataclasses import dataclass, field

from ..errors import EchoslideError


@dataclass(frozen=True)
class User:
    name: str
    administrator: bool = False
    full_name: str = field(default="", compare=False)  # where their sign-in gives one

    @classmethod
    def local(cls) -> "User":
        """Whoever holds the key and the files may do anything with them."""
        return cls(getpass.getuser(), administrator=True)

    def require_administrator(self, to: str) -> None:
        if not self.administrator:
            raise EchoslideError(f"Only an administrator can {to}.")
