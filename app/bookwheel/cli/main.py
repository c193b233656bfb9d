"""The entry point: the list of commands, and one line for any mistake."""

import sys
from typing import Annotated

import typer

from bookwheel.cli import (
    demo,
    evaluating,
    experiments,
    importing,
    keys,
    serving,
    status,
    syncing,
    training,
)
from bookwheel.cli.terminal import printable, say
from bookwheel.errors import BookwheelError

app = typer.Typer(
    help="Personal book carousels for a library's web catalog, from nothing but its loans.",
    epilog="Begin with demo, or with: import titles, import loans, train, serve.",
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command("import")(importing.import_files)
app.command()(syncing.sync)
app.command()(training.train)
app.command()(training.rollback)
app.command()(serving.serve)
app.command()(status.status)
app.command(short_help="Show the settings that are stored with the data.")(status.policy)
app.command(short_help="Measure models and strategies on your loans.")(evaluating.evaluate)
app.command(short_help="Invent a library of any size.")(demo.simulate)
app.add_typer(keys.app, name="keys")
app.add_typer(experiments.app, name="experiments")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"bookwheel {version('bookwheel')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


def main() -> None:
    try:
        sys.exit(app(standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except BookwheelError as error:
        sys.exit(printable(f"Error: {error}"))
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(printable(f"Error: {error.strerror or error}{where}"))
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):
            sys.exit(message)
        cause = message.replace("Value error, ", "").rstrip(".")
        context = getattr(error, "ctx", None)
        way_out = context.get_usage() if context and "Missing argument" in cause else "See --help."
        say(" ".join(f"Error: {cause}. {way_out}".replace("?.", "?").split()))
        sys.exit(2)
