import pytest
from playwright.sync_api import sync_playwright

from .driver import Server, User, launch


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def arrive(browser, server):
    """Opens a new browser. Whatever it then does, it must raise no error and ask no other host for anything."""
    users = []

    def new_user(path="", at=server, **options):
        users.append(User(browser, at, **options))
        return users[-1] if path is None else users[-1].visit(path)

    yield new_user
    for user in users:
        user.context.close()
        assert user.errors == []
        assert [url for url in user.requests if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []


@pytest.fixture
def own_server(tmp_path):
    """On the same records as the test's own commands."""
    with Server(tmp_path) as server:
        yield server
