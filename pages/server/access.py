"""Who a request is from."""

import functools
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ...core.errors import EchoslideError
from ...core.records import audit, sign_ins
from ...core.records.sign_ins import SignIn
from ...core.records.store import Store
from ...core.records.users import User
from ...core.review.patient import printable
from .internals import signed_in_claims
from .policy import Department, policy

COOKIE = "echoslide_browser"
_SIGNED_IN_SECONDS = 12 * 3600
_KEPT = "Whatever you pressed since was not done. Your earlier work is kept as a draft."
_NOT_LISTED = "This account is not on the list of users. Ask your administrator, or sign in with another."
_NOT_VERIFIED = (
    "The provider does not vouch for this account's address. Ask your administrator, or sign in with another."
)


@dataclass(frozen=True)
class Visitor:
    browser: str | None
    user: User | None  # None until they have signed in with an account that is let in
    account: str | None = None
    why_not: str | None = field(default=None, compare=False)


@functools.cache
def _store() -> Store:
    return Store.at()


def refusal_of(claims: Mapping[str, Any], rules: Department) -> str | None:
    """An address counts if the provider has verified it or, where it does not say, if it is the one issuer's own."""
    verified = claims.get("email_verified")
    if verified is None:
        vouched = str(claims.get("iss", "")).rstrip("/").lower() == rules.issuer.rstrip("/").lower()
    else:
        vouched = verified is True or verified == "true"
    if _account(claims) not in rules.clinicians | rules.administrators:
        return _NOT_LISTED
    return None if vouched else _NOT_VERIFIED


def _account(claims: Mapping[str, Any]) -> str:
    return str(claims.get("email") or "no address").lower()


def _sign_in_of(cookies: Mapping[str, str], rules: Department) -> SignIn | None:
    claims = signed_in_claims(cookies, rules.origin)
    if not claims.get("is_logged_in"):
        return None
    expires = int(claims.get("iat", 0)) + _SIGNED_IN_SECONDS
    return SignIn(json.dumps(claims, sort_keys=True), _account(claims), expires, refusal_of(claims, rules))


def visitor_of(cookies: Mapping[str, str]) -> Visitor:
    rules, browser = policy().department, cookies.get(COOKIE)
    if rules is None:
        return Visitor(browser, User("a visitor", administrator=True) if policy().demo else User.local())
    if (sign_in := _sign_in_of(cookies, rules)) is None:
        return Visitor(browser, None)
    if time.time() > sign_in.expires:
        return Visitor(browser, None, why_not=f"Your sign-in has run out. {_KEPT}")
    try:
        if sign_ins.has_ended(_store(), sign_in):
            return Visitor(browser, None, why_not=f"You have signed out. {_KEPT}")
    except EchoslideError as error:
        return Visitor(browser, None, why_not=f"Your sign-in cannot be checked. {error}")
    if sign_in.refusal:
        return Visitor(browser, None, sign_in.account, sign_in.refusal)
    # People can often change their own name at the provider, so the account stands beside it.
    name = printable(str(signed_in_claims(cookies, rules.origin).get("name") or ""))
    full_name = f"{name} ({sign_in.account})" if name else ""
    return Visitor(browser, User(sign_in.account, sign_in.account in rules.administrators, full_name), sign_in.account)


def sign_out(cookies: Mapping[str, str]) -> None:
    rules = policy().department
    if rules and (sign_in := _sign_in_of(cookies, rules)) and time.time() <= sign_in.expires:
        sign_ins.end(_store(), sign_in)


def note_refusal(who: str, why: str) -> None:
    audit.note(_store(), User(who), "was refused", what=why)


def visitor() -> Visitor:
    """Of the page being drawn."""
    return visitor_of(st.context.cookies)


def user() -> User:
    found = visitor()
    if found.user is None:
        raise EchoslideError(f"{found.why_not or 'You are not signed in.'} Reload the page to sign in.")
    return found.user
