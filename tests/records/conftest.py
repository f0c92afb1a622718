import pytest

from echoslide.core.models import network
from echoslide.core.records.store import Store


@pytest.fixture
def store(database):
    return Store.at()


@pytest.fixture
def no_models(monkeypatch):
    """Call it, and from then on any use of a network fails the test."""

    def refuse(name, _weights):
        pytest.fail(f"The {name} network was asked for.")

    return lambda: monkeypatch.setattr(network, "_loaded", refuse)
