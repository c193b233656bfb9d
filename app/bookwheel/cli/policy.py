"""`bookwheel policy`."""

from typing import Annotated

import typer

from bookwheel.cli.terminal import database, say
from bookwheel.errors import InvalidInputError


def policy(
    reset: Annotated[
        str | None, typer.Option(metavar="NAME", help="Put this setting back to its default.")
    ] = None,
) -> None:
    """Show the settings that are stored with the data, which every process obeys."""
    from bookwheel.policy import POLICY_SETTINGS
    from bookwheel.store.db.policy import read_policy, reset_policy

    if reset not in (None, *POLICY_SETTINGS):
        raise InvalidInputError(f"--reset takes one of {', '.join(POLICY_SETTINGS)}.")
    with database("ignore") as opened:
        if reset:
            reset_policy(opened, reset)
            say(f"Reset {reset}. Take it out of the settings too, or it will be stored again.")
        with opened.read() as connection:
            stored = read_policy(connection)
    values = {
        "TZ": stored.time_zone or "not known yet",
        "codes": ", ".join(f"{len(table)} for {name}" for name, table in stored.codes.items()),
        "anonymous_patrons": len(stored.anonymous_patrons),
        "opt_in": str(stored.opt_in).lower(),
        "retention_days": stored.retention_days or "no limit",
        "event_days": stored.event_days,
    }
    for name, value in values.items():
        source = f" (from {stored.files[name]})" if name in stored.files else ""
        typer.echo(f"{name:<19}{value or 'none'}{source}")
