"""The strongest recommenders that a library could install, in RecTools' own interpreter.

rectools_peer.py FOLDER. It holds loans.csv, oldest first, features.csv and patrons.csv, and gets
tops.csv: each model's first ten for each patron. SASRec's settings were chosen on goodbooks'
validation loans; the others are usual ones.
"""

import sys
from collections import defaultdict
from pathlib import Path

import pandas as pd
from catboost import CatBoostRanker
from implicit.nearest_neighbours import BM25Recommender
from lightfm import LightFM
from pytorch_lightning import Trainer, seed_everything
from rectools.dataset import Dataset
from rectools.model_selection import LastNSplitter
from rectools.models import (
    ImplicitItemKNNWrapperModel,
    LightFMWrapperModel,
    PopularModel,
    SASRecModel,
)
from rectools.models.base import ModelBase
from rectools.models.nn.item_net import CatFeaturesItemNet
from rectools.models.ranking import (
    CandidateGenerator,
    CandidateRankingModel,
    CatBoostReranker,
    PerUserNegativeSampler,
)

EPOCHS, CANDIDATES = 20, 50

folder = Path(sys.argv[1])
loans, features, patrons = (
    pd.read_csv(folder / f"{n}.csv") for n in ("loans", "features", "patrons")
)
authors = features[features.feature == "author"].set_index("id").value


class SameAuthor(ModelBase):
    """The unread books of the last loan's author, the most read first; then of the loan before."""

    def _fit(self, dataset):
        self.author = authors.reindex(dataset.item_id_map.external_ids).fillna(0).to_numpy()
        readers = dataset.interactions.df.item_id.value_counts()
        self.books = defaultdict(list)
        for item in sorted(range(len(self.author)), key=lambda item: -readers.get(item, 0)):
            self.books[self.author[item]].append(item)
        self.books[0] = readers.index[: 5 * CANDIDATES].tolist()  # to fill up with

    def _recommend_u2i(self, user_ids, dataset, k, *_, **__):
        newest_first = dataset.interactions.df.sort_values("datetime", ascending=False)
        histories, rows = newest_first.groupby("user_id").item_id.agg(list), []
        for user in user_ids:
            read = dict.fromkeys(histories[user])
            theirs = (*dict.fromkeys(filter(None, self.author[[*read]])), 0)
            unread = (item for each in theirs for item in self.books[each] if item not in read)
            rows += [(user, item, -n) for n, item in enumerate([*dict.fromkeys(unread)][:k])]
        return map(list, zip(*rows, strict=True))


class Generator(CandidateGenerator):
    """One that offers nothing to a patron whom its model does not know, rather than fail."""

    def generate_candidates(self, **asked):
        return super().generate_candidates(**asked | {"on_unsupported_targets": "ignore"})


def trainer(**_):
    quiet = ("enable_checkpointing", "enable_progress_bar", "enable_model_summary", "logger")
    return Trainer(max_epochs=EPOCHS, accelerator="cpu", **dict.fromkeys(quiet, False))


seed_everything(0)
loans = loans.assign(weight=1, datetime=pd.to_datetime(loans.index, unit="s"))
dataset = Dataset.construct(
    loans, item_features_df=features, cat_item_features=features.feature.unique()
)
alone = {
    "same author, newest loans first": SameAuthor(),
    "RecTools SASRec with features": SASRecModel(
        n_factors=64,
        n_blocks=1,
        session_max_len=20,
        dropout_rate=0.3,
        item_net_block_types=(CatFeaturesItemNet,),  # a vector for each id too would overfit
        loss="sampled_softmax",
        n_negatives=40,
        lr=0.005,
        batch_size=64,
        get_trainer_func=trainer,
    ),
}
others = (
    PopularModel(),
    LightFMWrapperModel(LightFM(64, loss="warp", random_state=0), epochs=20),
    ImplicitItemKNNWrapperModel(BM25Recommender(100)),
)
reranker = CandidateRankingModel(
    [Generator(each, CANDIDATES, True, True) for each in (*alone.values(), *others)],
    LastNSplitter(n=3, n_splits=1),
    CatBoostReranker(CatBoostRanker(300, random_seed=0, verbose=0, allow_writing_files=False)),
    PerUserNegativeSampler(50, random_state=0),
).fit(dataset)  # which ends by fitting each of the others on all loans

tops = (
    model.recommend(patrons.user_id, dataset, 10, True, on_unsupported_targets="ignore").assign(
        model=name
    )
    for name, model in (alone | {"RecTools CatBoost reranker": reranker}).items()
)
pd.concat(tops).to_csv(folder / "tops.csv")
