"""Start, stop, read and adopt experiments. The console and the command line share all of it."""

import shlex
from collections.abc import Callable
from datetime import datetime, tzinfo
from itertools import combinations

from pydantic import BaseModel, Field

from bookwheel.errors import ConflictError, InvalidInputError, NotFoundError
from bookwheel.experiments.arms import Arm, Experiment, Experiments, ExperimentSpec
from bookwheel.experiments.results import Results, Verdict, analyze
from bookwheel.store.artifacts.registry import LIVE, point, read_experiments, read_registry
from bookwheel.store.db.database import Connection, Database
from bookwheel.store.db.documents import change_document
from bookwheel.store.db.state import new_token
from bookwheel.store.patrons.engagement import count_by_arm
from bookwheel.times import DAY, UNDATED, now, to_datetime


class Summary(ExperimentSpec):
    started_at: datetime | None
    stopped_at: datetime | None


class Overview(BaseModel):
    experiments: list[Summary] = Field(description="The newest first")
    usual: Arm = Field(description="What patrons get outside an experiment")
    adopted: bool = Field(description="Whether that was adopted from an experiment")
    adopted_from: str | None = Field(description="The name of that experiment")
    models: list[str] = Field(description="Those that are published, which an arm may use")


def read_overview(database: Database) -> Overview:
    with database.read() as connection:
        experiments, slots = read_experiments(connection), read_registry(connection)
    usual = experiments.adopted or Arm(name="usual", preset=database.settings.preset)
    return Overview(
        experiments=[
            _summary(each, database.policy.zone) for each in reversed(experiments.experiments)
        ],
        usual=usual.model_copy(update={"model": slots[LIVE].name}) if LIVE in slots else usual,
        adopted=experiments.adopted is not None,
        adopted_from=experiments.adopted_from,
        models=sorted(slots.keys() - {LIVE}),
    )


def start(database: Database, design: ExperimentSpec) -> ExperimentSpec:
    """Start an experiment, and return it in full. What an arm leaves out is as patrons get it."""
    usual = read_overview(database).usual
    arms = (usual.model_copy(update=arm.model_dump(exclude_unset=True)) for arm in design.arms)
    design = design.model_copy(update={"arms": tuple(arms)})
    for one, other in combinations(design.arms, 2):
        if one == other.model_copy(update={"name": one.name}):
            raise InvalidInputError(
                f"The arms “{one.name}” and “{other.name}” are the same. "
                "Give one of them another model, preset or strategy."
            )

    def change(connection: Connection, experiments: Experiments) -> Experiments:
        _refuse_if_running(experiments)
        if any(experiment.name == design.name for experiment in experiments.experiments):
            raise ConflictError(
                f"“{design.name}” names an earlier experiment. Choose another name."
            )
        for arm in design.arms:
            _published(connection, arm)
        experiment = Experiment(**design.model_dump(), salt=new_token(), started_at=now())
        return experiments.model_copy(
            update={"experiments": (*experiments.experiments, experiment)}
        )

    _change(database, change)
    return design


def stop(database: Database, name: str) -> None:
    _change(database, lambda _, experiments: _stopped(experiments, name))


def adopt(database: Database, name: str, arm_name: str | None) -> Arm:
    """Stop the experiment and give everyone the named arm or, without a name, the winner."""
    results = read_results(database, name)
    arms = {arm.name: Arm(**arm.model_dump(include={*Arm.model_fields})) for arm in results.arms}
    chosen = arm_name or results.verdict.winner
    if not chosen:
        raise ConflictError(f"“{name}” has no winner. Wait, or name the arm to adopt anyway.")
    if chosen not in arms:
        raise InvalidInputError(f"“{name}” has no such arm. Choose from: {', '.join(arms)}.")

    def change(connection: Connection, experiments: Experiments) -> Experiments:
        stopped = _stopped(experiments, name)
        _refuse_if_running(stopped)
        point(database, connection, LIVE, _published(connection, arms[chosen]))
        return Experiments(experiments=stopped.experiments, adopted=arms[chosen], adopted_from=name)

    _change(database, change)
    return arms[chosen]


def reset(database: Database) -> None:
    """Forget the adopted arm, so that the settings decide again."""
    _change(database, lambda _, experiments: Experiments(experiments=experiments.experiments))


def read_results(database: Database, name: str) -> Results:
    with database.read() as connection:
        experiment = _named(read_experiments(connection), name)
        results = analyze(experiment, count_by_arm(connection, name, database.policy.zone))
    days = database.policy.days_of_events
    oldest, kept = now() - days * DAY, f"Events are kept for {days} days"
    if (experiment.stopped_at or now()) < oldest:
        results.verdict = Verdict(outcome="expired", text=f"{kept}, so these results are gone.")
    elif experiment.started_at < oldest:
        results.verdict.text += f" {kept}, so the first part of the experiment is left out."
    return results


def _change(database: Database, change: Callable[[Connection, Experiments], Experiments]) -> None:
    with database.write() as connection:
        database.lock(connection, "slots")  # so that no run publishes or prunes meanwhile
        change_document(
            database, connection, "trials", Experiments, lambda t: change(connection, t)
        )


def _named(experiments: Experiments, name: str) -> Experiment:
    for experiment in experiments.experiments:
        if experiment.name == name:
            return experiment
    raise NotFoundError("No experiment has this name. See `bookwheel experiments list`.")


def _stopped(experiments: Experiments, name: str) -> Experiments:
    named = _named(experiments, name)
    stopped = named.model_copy(update={"stopped_at": named.stopped_at or now()})
    every = tuple(stopped if each is named else each for each in experiments.experiments)
    return experiments.model_copy(update={"experiments": every})


def _refuse_if_running(experiments: Experiments) -> None:
    if experiments.running:
        raise ConflictError(
            f"The experiment “{experiments.running.name}” is running. Stop it first."
        )


def _published(connection: Connection, arm: Arm) -> str:
    """The id of the arm's model."""
    entry = read_registry(connection).get(arm.model)
    if not entry or arm.model == LIVE:
        raise ConflictError(
            f"The model of the arm “{arm.name}” is not published. "
            f"Run `bookwheel train --model {shlex.quote(arm.model)} --standby` first."
        )
    return entry.id


def _summary(experiment: Experiment, zone: tzinfo) -> Summary:
    return Summary(
        **experiment.model_dump(include={*ExperimentSpec.model_fields}),
        started_at=to_datetime(experiment.started_at, zone),
        stopped_at=to_datetime(experiment.stopped_at or UNDATED, zone),
    )
