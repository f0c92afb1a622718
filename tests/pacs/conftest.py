import pytest

from echoslide.core.pacs.receive import listening


@pytest.fixture
def port():
    """Of a node on the test's own records."""
    with listening("127.0.0.1", 0) as own:
        yield own
