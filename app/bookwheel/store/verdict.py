"""What is wrong, and what to do. The console, `bookwheel status` and the metrics all ask here."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from pydantic import BaseModel

from bookwheel.store.runs import LoggedRun
from bookwheel.times import DAY, now

Kind = Literal["no_titles", "failed", "rejected", "stale_data", "no_model", "stale_model"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_WEEK_AND_A_DAY, _SYNC_DAYS = 8, 2
_LONGEST_RUN = DAY // 4
_MANY_ROWS, _LARGE_SHARE = 100, 0.01


class Finding(BaseModel):
    """Something that is wrong, with the way out."""

    kind: Kind
    text: str


def judge(
    runs: Sequence[LoggedRun], *, has_titles: bool, changed_at: int | None, trained_at: int | None
) -> list[Finding]:
    """All that is wrong. With nothing, all is well."""
    settled = [run for run in runs if run.ended or run.at < now() - _LONGEST_RUN]
    latest = {run.job: run for run in reversed(settled)}
    found = [each for run in latest.values() for each in _of_run(run)]
    if not has_titles:
        found.append(("no_titles", "There are no titles. Run `bookwheel sync`, or import some."))
    else:
        found += [*_of_data(runs, changed_at), *_of_model(trained_at)]
    return [Finding(kind=kind, text=text) for kind, text in found]


def _of_run(run: LoggedRun) -> Iterator[tuple[Kind, str]]:
    if run.job not in ("sync", "train") and _days_since(run.at) >= _WEEK_AND_A_DAY:
        return  # it was tried once, by hand
    rejected, kept = sum(run.rejected.values()), run.counts.get("rows kept", 0)
    if not run.ended:
        yield "failed", f"`bookwheel {run.job}` began and never ended. Did it run out of memory?"
    elif run.error:
        yield "failed", f"The last `bookwheel {run.job}` failed. {run.error}"
    elif rejected >= _MANY_ROWS or (kept and rejected > _LARGE_SHARE * kept):
        reason = max(run.rejected, key=run.rejected.__getitem__)
        yield (
            "rejected",
            f"The last `bookwheel {run.job}` rejected {rejected:,} of its rows. Most often: "
            f"{reason}. Mend that, and run it again.",
        )


def _of_data(runs: Sequence[LoggedRun], changed_at: int | None) -> Iterator[tuple[Kind, str]]:
    good = [run for run in runs if run.succeeded and not run.job.startswith("train")]
    fed_at = max([changed_at or 0, *(run.at for run in good)])
    if good and good[0].job == "sync" and (days := _days_since(good[0].at)) >= _SYNC_DAYS:
        yield "stale_data", f"No sync has succeeded for {days} days. Check that it still runs."
    elif (good or changed_at) and (days := _days_since(fed_at)) >= _WEEK_AND_A_DAY:
        yield "stale_data", f"Nothing was imported for {days} days. Check your nightly export."


def _of_model(trained_at: int | None) -> Iterator[tuple[Kind, str]]:
    if trained_at is None:
        yield "no_model", "No model is trained yet. Run `bookwheel train`."
    elif (days := _days_since(trained_at)) >= _WEEK_AND_A_DAY:
        yield "stale_model", f"The model is {days} days old. Run `bookwheel train` each night."


def _days_since(time: int) -> int:
    return (now() - time) // DAY
