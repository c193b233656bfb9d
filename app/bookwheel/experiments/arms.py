"""Which model, preset and strategy a patron gets."""

from hashlib import blake2b
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from bookwheel.records import PresetName, Strategy

DEFAULT_MODEL = "blend"

Name = Annotated[str, Field(pattern=r"^\w[\w .,:;()/&+#%!?'\u2019\u2013-]{0,59}$")]


class _Values(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Arm(_Values):
    """One way of making pages, which an experiment compares with others."""

    name: Name
    model: Name = DEFAULT_MODEL
    preset: PresetName = "library"
    strategy: Strategy = "combined"


class ExperimentSpec(_Values):
    """What staff settle before an experiment starts."""

    name: Name
    arms: tuple[Arm, ...] = Field(min_length=2, max_length=6)
    """The first is the control."""
    planned_patrons: int = Field(2_000, ge=100, le=10**8)
    """The size, over two arms, at which the intervals are tightest."""

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        if len({arm.name for arm in self.arms}) < len(self.arms):
            raise ValueError("give each arm a name of its own")
        return self


class Experiment(ExperimentSpec):
    """An experiment that has been started."""

    salt: str
    started_at: int
    stopped_at: int | None = None

    def arm_of(self, patron_key: bytes) -> Arm:
        """The arm of a patron, which never changes."""
        draw = blake2b(patron_key, key=self.salt.encode(), digest_size=8).digest()
        return self.arms[int.from_bytes(draw) % len(self.arms)]


class Experiments(_Values):
    """Every experiment so far, and the arm that was last adopted for everybody."""

    experiments: tuple[Experiment, ...] = ()
    adopted: Arm | None = None
    adopted_from: str | None = None
    """The name of that arm's experiment."""

    @property
    def running(self) -> Experiment | None:
        """The experiment that has not been stopped, if any."""
        return next((each for each in self.experiments if each.stopped_at is None), None)

    @property
    def models_in_arms(self) -> list[str]:
        """The names of those that the running experiment uses."""
        return list(dict.fromkeys(arm.model for arm in self.running.arms)) if self.running else []

    @property
    def models_in_use(self) -> list[str]:
        """The library's usual model, then any others of the running experiment."""
        usual = self.adopted.model if self.adopted else DEFAULT_MODEL
        return list(dict.fromkeys((usual, *self.models_in_arms)))
