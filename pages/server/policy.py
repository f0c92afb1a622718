"""Whom this server is for: this computer's own user, people who sign in, or visitors to a demo."""

import functools
import importlib.util
import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from ...core.errors import EchoslideError
from ...core.settings import settings

DEMO_UPLOAD_MB = 10
_AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_DISCOVERY = "/.well-known/openid-configuration"
# Microsoft's addresses for any organisation's accounts, and the tenant of all personal ones.
_ANY_TENANT = re.compile(r"/(common|organizations|consumers|9188040d-6c67-4c5b-b112-36a304b66dad)/", re.IGNORECASE)


@dataclass(frozen=True)
class Department:
    """The settings of a server on which people sign in."""

    origin: str  # as `redirect_uri` spells it
    issuer: str  # the one provider whose word is taken for an address
    clinicians: frozenset[str]
    administrators: frozenset[str]

    @property
    def tls(self) -> bool:
        return self.origin.startswith("https")

    def is_served_at(self, host: str) -> bool:
        """A browser sends a host in small letters and without the usual port, however the settings spell it."""
        site = urlsplit(self.origin)
        asked, usual = urlsplit(f"//{host}"), _DEFAULT_PORTS[site.scheme]
        return (asked.hostname, asked.port or usual) == (site.hostname, site.port or usual)


@dataclass(frozen=True)
class Policy:
    demo: bool = False
    public: bool = False  # a demo that is served beyond loopback
    department: Department | None = None

    @property
    def owner_only(self) -> bool:
        return not (self.demo or self.department)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


@functools.cache
def policy() -> Policy:
    """Raises where the settings would leave records open to the network, or could let nobody in."""
    address = st.get_option("server.address")
    if settings().demo:
        return Policy(demo=True, public=not is_loopback(address))
    secrets = st.secrets.to_dict() if st.secrets.load_if_toml_exists() else {}
    if "access" not in secrets and is_loopback(address):
        return Policy()
    return Policy(department=department(secrets, address))


def department(secrets: Mapping[str, Any], address: str | None) -> Department:
    clinicians, administrators = (_addresses(secrets.get("access", {}), r) for r in ("clinicians", "administrators"))
    auth = secrets.get("auth", {})
    if not (clinicians or administrators) or not all(auth.get(key) for key in _AUTH_KEYS):
        raise EchoslideError(
            f"With no sign-in, Echoslide will not serve on {address or 'all addresses'}. Its secrets file needs "
            f"[auth] with {', '.join(_AUTH_KEYS)}, and [access] with the allowed users. See docs/deployment.md."
        )
    site = urlsplit(auth["redirect_uri"])
    if site.scheme != "https" and not (site.scheme == "http" and is_loopback(site.hostname)):
        raise EchoslideError("Sign-in over a network needs TLS: redirect_uri must start with https://.")
    if len(auth["cookie_secret"]) < 32:
        raise EchoslideError("cookie_secret must be 32 or more random characters, or sign-ins could be forged.")
    if _ANY_TENANT.search(auth["server_metadata_url"]):
        raise EchoslideError(
            "That server_metadata_url takes accounts from any tenant, whose owner can give them any address. "
            "Put your own tenant's id in it."
        )
    if not all(importlib.util.find_spec(package) for package in ("authlib", "httpx")):
        raise EchoslideError('Sign-in needs more packages. In a checkout, run `pip install ".[server]"`.')
    issuer = auth["server_metadata_url"].partition(_DISCOVERY)[0]
    return Department(f"{site.scheme}://{site.netloc}", issuer, clinicians, administrators)


def _addresses(access: Mapping[str, object], role: str) -> frozenset[str]:
    listed = access.get(role, [])
    if not isinstance(listed, list):
        raise EchoslideError(f'In [access], {role} should be a list, such as ["a@clinic.example"].')
    return frozenset(str(address).strip().lower() for address in listed)
