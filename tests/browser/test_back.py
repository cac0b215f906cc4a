"""The Back button, with and without accounts."""

import pytest
from playwright.sync_api import expect

from app.services.admin import accounts
from app.services.workspace import Workspace
from tests.support import PEAKED, LocalApp, Server

PASSWORD = "a long test password"


@pytest.fixture
def lab(new_installation):
    """An installation with one experiment."""
    workspace = Workspace(new_installation("sqlite"))
    with LocalApp(workspace) as client:
        client.analyse(PEAKED, name="Secret medium")
    yield workspace
    workspace.engine.dispose()


@pytest.fixture
def tab(lab, browser):
    server = Server(lab.installation.data.parent)
    server.start("--port", str(server.port), "--no-browser", "--no-worker")
    with browser.new_context(base_url=server.url) as context:
        yield context.new_page()
    server.stop()


def test_back_works_with_and_without_accounts_and_shows_no_data_after_logging_out(lab, tab):
    def leave_and_come_back():
        tab.goto("/experiments/1/data")
        tab.get_by_role("link", name="Explant", exact=True).click()
        response = tab.go_back()
        expect(tab.locator("main")).to_contain_text("Secret medium")
        return response.headers["cache-control"]

    assert "no-store" not in leave_and_come_back()

    tab.goto(f"/login?link={accounts.invite(lab, 'admin', 'administrator')}")
    for name in ("password", "again"):
        tab.locator(f"[name={name}]").fill(PASSWORD)
    tab.get_by_role("button", name="Save and log in").click()
    expect(tab.get_by_role("link", name="Accounts")).to_be_visible()
    leave_and_come_back()

    tab.get_by_role("link", name="admin", exact=True).click()
    tab.get_by_role("button", name="Log out").dblclick()
    expect(tab.get_by_role("button", name="Log in")).to_be_visible()
    tab.go_back()
    tab.go_back()
    assert tab.url.endswith("/login?then=%2Fexperiments%2F1%2Fdata")
    assert "Secret medium" not in tab.content()
