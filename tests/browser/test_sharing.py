import subprocess
import sys
import urllib.request

import oidc_provider_mock
import pytest
from playwright.sync_api import expect

from .driver import ROOT, Server, free_port
from .test_privacy import status

SECRETS = """
[auth]
redirect_uri = "{site}/oauth2callback"
cookie_secret = "{secret}"
client_id = "echoslide"
client_secret = "test"
server_metadata_url = "http://127.0.0.1:{provider}/.well-known/openid-configuration"
[access]
clinicians = ["Clinician@clinic.example", "other@clinic.example"]
administrators = ["administrator@clinic.example"]
"""


@pytest.fixture(scope="module")
def department(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("department"), free_port()
    with oidc_provider_mock.run_server_in_thread() as provider:
        text = SECRETS.format(site=f"http://127.0.0.1:{port}", secret="x" * 40, provider=provider.server_port)
        (folder / "secrets.toml").write_text(text)
        with Server(folder, ["--secrets", folder / "secrets.toml"], port=port) as server:
            yield server


def signed_in(arrive, server, name):
    user = arrive(None, at=server)
    user.page.goto(server.url)
    sign_in(user, name)
    return user


def sign_in(user, name):
    user.page.get_by_role("button", name="Sign in").click()
    user.page.locator("input[name=sub]").first.fill(f"{name}@clinic.example")
    user.page.get_by_role("button", name="Authorize").first.click()
    user.sees("Sign out")
    user.requests[:] = [url for url in user.requests if "cdn." not in url]  # the mock provider's own style sheet


def test_a_first_visit_straight_to_a_page_meets_the_gate(arrive, department):
    user = arrive(None, at=department)
    for page in ("pcos", "cases", "administration"):
        user.page.goto(f"{department.url}/{page}")
        user.sees("Sign in")
        expect(user.page.locator("input")).to_have_count(0)
    for path in (
        "/echoslide/private/x",
        "/echoslide/slide",
        "/media/x.png",
        "/_stcore/upload_file/a/b",
        "/_stcore/metrics",
    ):
        assert status(department, path, {"Cookie": "_streamlit_user=forged"}) == 401
    assert [
        status(department, "/", {"Host": "clinic.example"}),
        status(department, "/", {"X-Forwarded-For": "::1"}),
        status(department, "/_stcore/health", {"Host": "server-2"}),
    ] == [403, 200, 200]


def test_behind_tls_no_cookie_is_sent_over_plain_http(tmp_path):
    (tmp_path / "secrets.toml").write_text(SECRETS.format(site="https://clinic.example", secret="x" * 40, provider=1))
    with (
        Server(tmp_path, ["--secrets", tmp_path / "secrets.toml"]) as server,
        urllib.request.urlopen(f"{server.url}/_stcore/health") as answer,
    ):
        cookies = answer.headers.get_all("Set-Cookie")
    assert {cookie.split("=")[0]: "; Secure" in cookie for cookie in cookies} == {
        "echoslide_browser": True,
        "_streamlit_xsrf": True,
    }


def test_a_strangers_account_gets_nothing(arrive, department):
    user = signed_in(arrive, department, "stranger")
    user.page.goto(f"{department.url}/cases")
    user.sees("not on the list")
    assert user.page.request.get(f"{department.url}/echoslide/private/x").status == 401


def test_images_are_their_owners_and_roles_hold(arrive, department):
    owner, other = (signed_in(arrive, department, name) for name in ("clinician", "other"))
    owner.go("PCOS")
    owner.sample("Simulated ovary, few follicles")
    owner.press("Save")
    owner.press("This is a cyst or a mass")
    address = department.url + owner.data("image")
    other.context.add_cookies([cookie for cookie in owner.context.cookies() if cookie["name"] == "echoslide_browser"])
    assert [user.page.request.get(address).status for user in (owner, other)] == [200, 404]
    other.visit("pcos")
    expect(other.stage).to_have_count(0)
    for user, drafts in ((owner, 1), (other, 0)):
        user.go("Cases")
        expect(user.page.get_by_text("Your drafts")).to_have_count(drafts)
    expect(other.page.get_by_role("link", name="Administration")).to_have_count(0)

    administrator = signed_in(arrive, department, "administrator")
    administrator.go("Administration")
    expect(administrator.page.locator("td", has_text="clinician@clinic.example").first).to_be_attached()
    button = administrator.page.get_by_role("button", name="Download a backup")
    assert administrator.download(button.click).read_bytes().startswith(b"SQLite")


@pytest.mark.parametrize(
    ("secrets", "cause"),
    [
        ("", "no sign-in"),
        (SECRETS.partition("[access]")[0], "allowed users"),
        (SECRETS.format(site="http://clinic.example", secret="x" * 40, provider=1), "needs TLS"),
        (SECRETS.format(site="https://clinic.example", secret="xxx", provider=1), "cookie_secret"),
    ],
    ids=["nothing", "no list", "no TLS", "short secret"],
)
def test_the_command_refuses_to_serve_beyond_loopback_without_a_sound_sign_in(tmp_path, secrets, cause):
    (tmp_path / "secrets.toml").write_text(secrets)
    command = [sys.executable, "-c", "from echoslide.core.cli.main import main; main()", "serve", "--host", "0.0.0.0"]
    done = subprocess.run(
        [*command, "--secrets", tmp_path / "secrets.toml"], cwd=ROOT, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode != 0, cause in done.stderr) == (True, True)


def test_the_demo_tour_stores_nothing_and_keeps_visitors_apart(arrive, tmp_path):
    with Server(tmp_path, ["--demo"]) as server:
        user = arrive(at=server)
        user.page.get_by_role("button", name="Take the tour").click()
        user.sees("14 follicles marked")
        user.press("Save")
        user.press("This is a cyst or a mass")
        user.press("Next")
        user.sees("A sweep counts the whole ovary")
        user.go("Cases")
        user.sees("1 case.")
        user.sees("1 draft.")
        arrive("cases", at=server).sees("Nothing is saved yet")
        expect(user.page.get_by_role("link", name="Administration")).to_have_count(0)
        assert user.page.request.put(f"{server.url}/echoslide/slide", data=b"II*\0").status == 403
    assert not (tmp_path / "records").exists()
