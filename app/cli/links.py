"""The one-time links that commands print."""

from contextlib import suppress

from app.settings import Installation

ADDRESS_FILE = "address.txt"
USUAL_ADDRESS = "http://127.0.0.1:8000"


def remember_address(installation: Installation, address: str) -> None:
    """Note where the app is served, for commands that run without EXPLANT_URL."""
    with suppress(OSError):  # A full disk is no reason not to start.
        (installation.data / ADDRESS_FILE).write_text(address, "utf-8")


def password_link(installation: Installation, secret: str) -> str:
    """The link that sets an account's password, with a line on how to use it."""
    file = installation.data / ADDRESS_FILE
    address = installation.origin or (file.read_text("utf-8") if file.exists() else "")
    advice = "Open this link to set the password. It works once."
    if not address:
        advice += f" If Explant is not at {USUAL_ADDRESS}, put its address in place of that."
    return f"{advice}\n{address or USUAL_ADDRESS}/login?link={secret}"
