"""`bookwheel train` and `bookwheel rollback`."""

import os
from contextlib import nullcontext
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from bookwheel.cli.terminal import database, is_first_process, keep_policy, progress_bars, say
from bookwheel.errors import SettingsError
from bookwheel.progress import Progress
from bookwheel.times import to_datetime

if TYPE_CHECKING:
    from bookwheel.store.artifacts.registry import Published
    from bookwheel.store.db.database import Database

MODELS = "blend, lightgcn, lightgcn-bpr, ubcf[:k], ibcf[:k], popular or random"


def require_torch() -> None:
    if not find_spec("torch"):
        raise SettingsError(
            "This needs PyTorch. Install Bookwheel with its `train` extra, "
            "as in `pip install '.[train]'`."
        )
    # By default idle threads spin for long, which on a shared machine slows training tenfold.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    # Without huge pages, a large library spends nearly half of each step on page faults.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def train(
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"{MODELS}. [default: blend]")
    ] = None,
    standby: Annotated[
        bool, typer.Option("--standby", help="Publish for experiments, without going live.")
    ] = False,
) -> None:
    """Fit a model, check it and publish it. Running servers pick it up by themselves."""
    require_torch()
    from bookwheel.store.artifacts.registry import LIVE, read_registry

    with database() as opened, progress_bars() as progress:
        keep_policy(opened)
        published = logged_training(opened, progress, model, standby=standby)
        with opened.read() as connection:
            live = read_registry(connection).get(LIVE)
    for entry in published:
        report = entry.report
        say(
            f"Published {entry.name} in {report['seconds']:.1f} s: {report['loans']:,} loans, "
            f"{report['patrons']:,} patrons, {report['works']:,} works."
        )
        if "validation_ndcg" in report:
            say(
                f"nDCG@10 on loans that were set aside: {report['validation_ndcg']:.3f}. "
                "`bookwheel evaluate` compares it with simpler models."
            )
        if not report["loans"]:
            say("There are no loans, so it has learned from the catalog alone.")
        if report["bulk_accounts"]:
            say(f"Left out {report['bulk_accounts']} account(s) with far more loans than a person.")
    if live and published and live not in published and not standby:
        say(f"{live.name} was chosen during this run, and stays live.")


def logged_training(
    opened: Database, progress: Progress, model: str | None = None, *, standby: bool = False
) -> list[Published]:
    """Train and publish. Under torchrun, the first process keeps the log."""
    from bookwheel.store.runs import Outcome, logged
    from bookwheel_trainer.training import train_and_publish

    job = "train --standby" if standby else "train"
    with logged(opened, job) if is_first_process() else nullcontext(Outcome(job=job)) as outcome:
        published = train_and_publish(opened, model, progress, standby=standby)
        for entry in published[:1]:
            outcome.counts = {f"{each} used": entry.report[each] for each in ("works", "loans")}
    return published


def rollback() -> None:
    """Go back to the previous model. Run it again to undo that."""
    from bookwheel.store.artifacts.registry import roll_back

    with database() as opened:
        live, in_arms = roll_back(opened)

    def named(model: Published) -> str:
        trained = to_datetime(model.trained_at, opened.policy.zone)
        return f"{model.name}, trained {trained:%Y-%m-%d %H:%M %Z}"

    say(f"Now serving {named(live)}{', outside the experiment' if in_arms else ''}.")
    for model, changed in in_arms:
        outcome = "now has" if changed else "has no earlier model, and keeps"
        say(f"Each arm that uses {model.name} {outcome} {named(model)}.")
