"""Who may use this server: this computer's own user, people who sign in, or visitors to a demo."""

import functools
import ipaddress
import time
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

import streamlit as st

from ...core.errors import EchoslideError
from ...core.records.users import User
from ...core.settings import settings
from .internals import signed_in_claims

COOKIE = "echoslide_browser"
DEMO_UPLOAD_MB = 10
_SIGNED_IN_HOURS = 12
_AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")


@dataclass(frozen=True)
class Policy:
    demo: bool = False
    public: bool = False  # a demo that is served beyond loopback
    origin: str | None = None  # where people sign in, if they do
    clinicians: frozenset[str] = frozenset()
    administrators: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Visitor:
    browser: str | None
    user: User | None  # None until they have signed in with an account that is on the list
    account: str | None = None


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


@functools.cache
def policy() -> Policy:
    """Raises where the settings would leave records open to the network."""
    address = st.get_option("server.address")
    if settings().demo:
        return Policy(demo=True, public=not is_loopback(address))
    secrets = st.secrets.to_dict() if st.secrets.load_if_toml_exists() else {}
    if "access" not in secrets and is_loopback(address):
        return Policy()
    clinicians, administrators = (_addresses(secrets.get("access", {}), r) for r in ("clinicians", "administrators"))
    auth = secrets.get("auth", {})
    if not (clinicians or administrators) or not all(auth.get(key) for key in _AUTH_KEYS):
        raise EchoslideError(
            f"With no sign-in, Echoslide will not serve on {address or 'all addresses'}. Its secrets file needs "
            f"[auth] with {', '.join(_AUTH_KEYS)}, and [access] with the allowed users. See docs/deployment.md."
        )
    site = urlsplit(auth["redirect_uri"])
    if site.scheme != "https" and not is_loopback(site.hostname):
        raise EchoslideError("Sign-in over a network needs TLS: redirect_uri must start with https://.")
    if len(auth["cookie_secret"]) < 32:
        raise EchoslideError("cookie_secret must be 32 or more random characters, or sign-ins could be forged.")
    return Policy(False, False, f"{site.scheme}://{site.netloc}", clinicians, administrators)


def _addresses(access: Mapping[str, object], role: str) -> frozenset[str]:
    listed = access.get(role, [])
    if not isinstance(listed, list):
        raise EchoslideError(f'In [access], {role} should be a list, such as ["a@clinic.example"].')
    return frozenset(str(address).strip().lower() for address in listed)


def visitor_of(cookies: Mapping[str, str]) -> Visitor:
    rules, browser = policy(), cookies.get(COOKIE)
    if not rules.origin:
        return Visitor(browser, User("a visitor", administrator=True) if rules.demo else User.local())
    claims = signed_in_claims(cookies, rules.origin)
    if not claims.get("is_logged_in") or time.time() - claims.get("iat", 0) > _SIGNED_IN_HOURS * 3600:
        return Visitor(browser, None)
    account = str(claims.get("email") or "").lower()
    listed = account in rules.clinicians | rules.administrators and claims.get("email_verified") not in (False, "false")
    return Visitor(browser, User(account, account in rules.administrators) if listed else None, account or "no address")


def visitor() -> Visitor:
    """Of the page being drawn."""
    return visitor_of(st.context.cookies)


def user() -> User:
    found = visitor().user
    if found is None:
        raise EchoslideError("Your sign-in has run out. Reload the page.")
    return found


def gate() -> bool:
    """Whether the pages may be drawn. If not, shows the way in."""
    found = visitor()
    if found.user:
        return True
    st.title("Echoslide", anchor=False)
    if found.account:
        st.error("This account is not on the list of users. Ask your administrator, or sign in with another.")
    if st.button("Sign out" if found.account else "Sign in", type="primary"):
        if found.account:
            st.logout()
        else:
            st.login()
    return False
