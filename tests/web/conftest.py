import pytest

from tests.support import PEAKED
from tests.web.steps import plan_validation


@pytest.fixture
def analysed(client):
    """The Recommendation page of a small, reliable trial with two responses."""
    page = client.analyse(PEAKED)
    assert "Reliable" in page.text
    return page


@pytest.fixture
def grid(client, analysed):
    """The address of a validation of no hormone (treatment 1) and the pick (2), in four vessels each."""
    return plan_validation(client, control_0="0", control_1="0")
