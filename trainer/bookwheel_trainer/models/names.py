"""The models, by the names that users give them. Torch is loaded only for those that use it."""

from bookwheel.errors import InvalidInputError
from bookwheel_trainer.models.base import Trainer
from bookwheel_trainer.models.baselines import Popular, Random
from bookwheel_trainer.models.neighbors import Neighborhood
from bookwheel_trainer.models.raters import voting_named


def trainer_named(name: str) -> Trainer:
    match name:
        case "blend":
            from bookwheel_trainer.models.blend import Blend

            return Blend()
        case "lightgcn":
            from bookwheel_trainer.models.graph.lightgcn import LightGcn

            return LightGcn()
        case "lightgcn-bpr":
            from bookwheel_trainer.models.graph.lightgcn_bpr import LightGcnBpr

            return LightGcnBpr()
        case "popular":
            return Popular()
        case "random":
            return Random()
    if voting := voting_named(name):
        return Neighborhood(voting)
    raise InvalidInputError(
        f"There is no model named {name!r}. Choose blend, lightgcn, lightgcn-bpr, ubcf[:k], "
        "ibcf[:k], popular or random."
    )
