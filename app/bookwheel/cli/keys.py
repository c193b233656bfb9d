"""`bookwheel keys`."""

from typing import Annotated

import typer

from bookwheel.cli.terminal import database, say
from bookwheel.records import Role
from bookwheel.times import day_of

app = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True)


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="Your own label, to list and revoke the key by.")],
    role: Annotated[
        Role, typer.Option(help="catalog: for the catalog's server. staff: for the console.")
    ],
) -> None:
    """Make a key and print it. It cannot be shown again."""
    from bookwheel.store.keys import add_key

    with database() as opened:
        typer.echo(add_key(opened, name, role))


@app.command("list")
def list_keys() -> None:
    """List the keys by name."""
    from bookwheel.store.keys import read_keys

    with database() as opened, opened.read() as connection:
        keys = read_keys(connection)
    for key in keys:
        typer.echo(f"{key.name}\t{key.role}\t{day_of(key.created_at, opened.policy.zone)}")
    if not keys:
        say("There are no keys. Make one with `bookwheel keys add NAME --role catalog`.")


@app.command()
def revoke(name: str) -> None:
    """Revoke a key, on every running server at once."""
    from bookwheel.store.keys import revoke_key

    with database() as opened:
        revoke_key(opened, name)
    say(f"Revoked {name}.")
