import pytest

from tests.support import PEAKED


@pytest.fixture
def analysed(client):
    """The Recommendation page of a small, reliable trial with two responses."""
    page = client.analyse(PEAKED)
    assert "Reliable" in page.text
    return page
