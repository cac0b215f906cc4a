import pytest

from app.services.workspace import Workspace


@pytest.fixture
def workspace(request, new_installation):
    """SQLite, unless a test asks for both: most of these tests are about chemistry, not storage."""
    opened = Workspace(new_installation(getattr(request, "param", "sqlite")))
    yield opened
    opened.engine.dispose()
