"""Who gets in, and that signing out ends it."""

import http.client
import os
import re
import sys

import oidc_provider_mock
import pytest
from playwright.sync_api import expect

from echoslide.core.errors import EchoslideError
from echoslide.core.records import audit
from echoslide.core.records.store import Store
from echoslide.core.records.users import User
from echoslide.pages.server import access, policy

from .driver import Server, free_port
from .test_privacy import UPGRADE, status
from .test_sharing import SECRETS, sign_in, signed_in

NOBODY = 65534
TENANT = "https://login.microsoftonline.com/11111111-2222-3333-4444-555555555555/v2.0"


def as_another_account(server, path, headers=None):
    """The status and the cookie that a program of another account gets from the test's own server."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    os.seteuid(NOBODY)
    try:
        connection.connect()
    finally:
        os.seteuid(0)
    connection.request("GET", path, headers=headers or {})
    with connection.getresponse() as response:
        return response.status, (response.getheader("Set-Cookie") or "").partition(";")[0]


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="needs root on Linux, to act as another account"
)
def test_another_account_on_this_computer_gets_in_only_by_the_launch_link(tmp_path):
    with Server(tmp_path) as server:
        assert (status(server, "/cases", {}), status(server, "/_stcore/stream", UPGRADE)) == (200, 101)
        for path, headers in (("/cases", {}), ("/_stcore/stream", UPGRADE), ("/?launch=guess", {}), ("/?launch=", {})):
            assert as_another_account(server, path, headers)[0] == 403
        (link,) = re.findall(rf"{server.url}(/\?launch=\S+)", server.log.read_text())
        code, cookie = as_another_account(server, link)
        assert (code, as_another_account(server, "/_stcore/stream", UPGRADE | {"Cookie": cookie})[0]) == (303, 101)
    assert actions(tmp_path) == [("another account on this computer", "was refused")]


def actions(home):
    return [(entry["by"], entry["action"]) for entry in audit.trail(Store.at(home / "records"), User.local())][::-1]


def department(folder, provider_port, **options):
    port = free_port()
    text = SECRETS.format(site=f"http://127.0.0.1:{port}", secret="x" * 40, provider=provider_port)
    (folder / "secrets.toml").write_text(text)
    return Server(folder, ["--secrets", folder / "secrets.toml"], port=port, **options)


@pytest.fixture(scope="module")
def provider():
    with oidc_provider_mock.run_server_in_thread() as running:
        yield running.server_port


def test_signing_out_ends_the_other_tab_and_the_old_cookie_on_every_server(arrive, provider, tmp_path):
    with department(tmp_path, provider) as server:
        user = signed_in(arrive, server, "clinician")
        user.go("PCOS")
        user.sample("Simulated ovary, few follicles")
        user.press("Save")
        picture = user.data("image")
        old = {"Cookie": "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in user.context.cookies())}
        other = user.context.new_page()
        other.goto(f"{server.url}/cases")
        other.get_by_role("button", name="Delete").click()
        confirm = other.get_by_role("button", name="Delete this case for good")
        confirm.wait_for()
        with Server(tmp_path, ["--secrets", tmp_path / "secrets.toml"]) as second:
            at_second = old | {"Host": f"127.0.0.1:{server.port}"}
            assert (status(server, picture, old), status(second, "/echoslide/private/x", at_second)) == (200, 404)
            user.page.get_by_role("button", name="Sign out").click()
            user.page.wait_for_url(lambda url: "/pcos" not in url)
            confirm.evaluate_all("buttons => buttons.forEach((button) => button.click())")
            expect(other.get_by_role("button", name="Sign in")).to_be_visible()
            assert (status(server, picture, old), status(second, "/echoslide/private/x", at_second)) == (401, 401)
        user.page.goto(server.url)
        sign_in(user, "clinician")
        user.go("Cases")
        user.sees("1 case.")
        signed_in(arrive, server, "stranger")
    assert [action for _, action in actions(tmp_path)] == [
        "signed in",
        "saved a case",
        "signed out",
        "signed in",
        "was refused",
    ]


def test_a_denied_sign_in_says_so_and_offers_another(arrive, provider, tmp_path):
    with department(tmp_path, provider) as server:
        user = arrive(None, at=server)
        user.page.goto(server.url)
        user.page.get_by_role("button", name="Sign in").click()
        user.page.get_by_role("button", name="Deny").click()
        user.sees("denied the sign-in")
        sign_in(user, "clinician")


def test_a_provider_that_is_down_is_named(arrive, tmp_path):
    server = department(tmp_path, free_port())  # Streamlit logs this failure's traceback
    try:
        user = arrive(None, at=server)
        user.page.goto(server.url)
        user.page.get_by_role("button", name="Sign in").click()
        user.sees("provider does not answer")
        expect(user.page.get_by_role("button", name="Sign in")).to_be_visible()
    finally:
        server.stop()


def test_a_sign_in_that_runs_out_at_save_says_so_and_keeps_the_work(arrive, provider, tmp_path):
    # The server's clock jumps a day ahead while this file is there.
    late = tmp_path / "late"
    clock = f"""
import os, time, types
from echoslide.pages.server import access
access.time = types.SimpleNamespace(time=lambda: time.time() + (86400 if os.path.exists({str(late)!r}) else 0))
"""
    with department(tmp_path, provider, prelude=clock) as server:
        user = signed_in(arrive, server, "clinician")
        user.go("PCOS")
        user.sample("Simulated ovary, few follicles")
        user.press("This is a cyst or a mass")
        save = user.page.get_by_role("button", name="Save", exact=True)
        late.touch()
        save.evaluate_all("buttons => buttons.forEach((button) => button.click())")
        user.sees("Your sign-in has run out")
        user.page.get_by_role("button", name="Sign in").click()
        user.page.locator("input[name=sub]").first.wait_for()
        late.unlink()
        user.page.goto(server.url)
        user.go("PCOS")
        user.sees("This looks like a cyst")
        user.sees("Not saved")
        user.requests[:] = [url for url in user.requests if "cdn." not in url]  # the mock provider's own style sheet


def rules(**auth):
    own = {
        "redirect_uri": "https://clinic.example/oauth2callback",
        "cookie_secret": "x" * 40,
        "client_id": "a",
        "client_secret": "b",
        "server_metadata_url": f"{TENANT}/.well-known/openid-configuration",
    }
    return policy.department({"auth": own | auth, "access": {"administrators": ["a@clinic.example"]}}, "0.0.0.0")


@pytest.mark.parametrize(
    ("claims", "admitted"),
    [
        ({"iss": TENANT}, True),
        ({"iss": TENANT.replace("1111", "9999")}, False),
        ({}, False),
        ({"iss": TENANT, "email_verified": False}, False),
        ({"iss": TENANT, "email_verified": "False"}, False),
        ({"iss": "accounts.example", "email_verified": True}, True),
        ({"iss": "accounts.example", "email_verified": "true"}, True),
    ],
)
def test_an_address_must_be_verified_or_from_the_one_issuer(claims, admitted):
    assert (access.refusal_of({"email": "A@clinic.example"} | claims, rules()) is None) == admitted


@pytest.mark.parametrize("tenant", ["common", "Organizations", "consumers", "9188040d-6c67-4c5b-b112-36a304b66dad"])
def test_a_provider_address_for_any_tenant_is_refused(tenant):
    with pytest.raises(EchoslideError, match="any tenant"):
        rules(server_metadata_url=f"https://login.microsoftonline.com/{tenant}/v2.0/.well-known/openid-configuration")


def test_sign_in_without_its_packages_is_refused_at_the_start(monkeypatch):
    monkeypatch.setitem(sys.modules, "authlib", None)
    with pytest.raises(EchoslideError, match=r"\[server\]"):
        rules()


def test_a_redirect_address_may_have_capitals_and_the_usual_port(tmp_path):
    (tmp_path / "secrets.toml").write_text(
        SECRETS.format(site="HTTPS://Clinic.Example:443", secret="x" * 40, provider=1)
    )
    with Server(tmp_path, ["--secrets", tmp_path / "secrets.toml"]) as server:
        hosts = ("clinic.example", "clinic.example:443", "clinic.example:8443", "clinic.example:x", "other.example")
        assert [status(server, "/", {"Host": host}) for host in hosts] == [200, 200, 403, 403, 403]
