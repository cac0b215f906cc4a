"""The `explant` command."""


def main() -> None:
    # Child processes import this package afresh, and should not pay for the commands.
    from app.cli.commands import run

    run()
