import http.client
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from echoslide.core.samples.neck import simulate_neck

from .driver import ROOT

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


def status(server, path, headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status


@pytest.mark.parametrize(
    "foreign",
    [
        {"Host": "clinic.example"},
        {"Host": "127.0.0.1.clinic.example"},
        {"Origin": "http://clinic.example"},
        {"Origin": "null"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_a_foreign_request_is_refused(server, foreign):
    assert (status(server, "/", {}), status(server, "/_stcore/stream", UPGRADE)) == (200, 101)
    assert (status(server, "/", foreign), status(server, "/_stcore/stream", UPGRADE | foreign)) == (403, 403)


def test_it_refuses_to_start_beyond_loopback():
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.address=0.0.0.0"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert done.returncode
    assert "no sign-in" in done.stderr


def test_two_browsers_never_see_each_others_uploads(arrive, saved, server):
    owner = arrive("thyroid")
    owner.open(saved(simulate_neck(1, 0).grey))
    other = arrive("thyroid")
    expect(other.stage).to_have_count(0)
    address = owner.data("image")
    assert [user.page.request.get(server.url + address).status for user in (owner, other)] == [200, 404]
    assert status(server, address, {}) == 404


def test_an_upload_address_takes_files_from_its_own_browser_alone(arrive, server):
    owner, other = arrive("thyroid"), arrive("thyroid")
    address = server.url + owner.page.locator(".files").evaluate("root => root.data.address")
    assert other.page.request.post(address, data=b'[["a.png", 1]]\nx').status == 404
    damaged = owner.page.request.post(address, data=b"no list of files")
    assert (damaged.status, "damaged on its way" in damaged.text()) == (422, True)


def test_a_picture_is_let_go_once_it_is_off_the_page(arrive, saved, server):
    user = arrive("thyroid")
    user.open(saved(simulate_neck(1, 0).grey))
    address = user.data("image")
    user.click((100, 100))
    user.click((200, 100))
    assert user.data("image") == address
    user.go("Cases")
    user.go("Inbox")
    assert user.page.request.get(server.url + address).status == 404
