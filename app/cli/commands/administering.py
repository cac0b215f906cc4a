"""`explant backup`, `explant restore` and `explant user`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.options import Data
from app.cli.printing import print_table

commands = typer.Typer()
user = typer.Typer(help="Look after the accounts of a shared server.", no_args_is_help=True)
commands.add_typer(user, name="user")


@commands.command()
def backup(file: Path, data: Data = None) -> None:
    """Copy everything to a new file. The app may be running."""
    from app.services import workspace
    from app.services.admin import backups

    with workspace.open_workspace(data, must_exist=True) as opened:
        backups.back_up(opened, file)
    print(f"Backed up to {file}.")


@commands.command()
def restore(file: Path, data: Data = None) -> None:
    """Fill an empty installation, on SQLite or Postgres, from a backup."""
    from app.services import workspace
    from app.services.admin import backups

    with workspace.open_workspace(data) as opened:
        backups.restore(opened, file)
    print(f"Restored from {file}.")


@user.command()
def add(
    name: str,
    role: Annotated[Literal["administrator", "technician", "viewer"] | None, typer.Option(show_default=False)] = None,
    data: Data = None,
) -> None:
    """Add an account, and print the link that sets its password. The first is an administrator, others technicians."""
    from app.cli.links import password_link
    from app.services import workspace
    from app.services.admin import accounts

    with workspace.open_workspace(data) as opened:
        secret = accounts.invite(opened, name, role or ("technician" if accounts.exist(opened) else "administrator"))
    print(password_link(opened.installation, secret))


@user.command()
def reset(name: str, data: Data = None) -> None:
    """End an account's password, sessions and tokens, and print the link that sets a new password."""
    from app.cli.links import password_link
    from app.services import workspace
    from app.services.admin import accounts

    with workspace.open_workspace(data, must_exist=True) as opened:
        secret = accounts.reset(opened, name)
    print(password_link(opened.installation, secret))


@user.command("list")
def list_users(data: Data = None) -> None:
    """List the accounts."""
    from app.services import workspace
    from app.services.admin import accounts

    with workspace.open_workspace(data, must_exist=True) as opened:
        users = accounts.users(opened)
    print_table(["Name", "Role"], ([each.name, "disabled" if each.disabled else each.role] for each in users))
