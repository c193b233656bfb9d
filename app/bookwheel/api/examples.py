"""The bodies that the reference prefills, by model. Each works on the demo as it stands."""

from typing import Any

TITLE, PATRON, EXPERIMENT = "b1314", "mystery-lover", "Spring (2027)"

BODIES: dict[str, dict[str, Any]] = {
    "Adoption": {"arm": "Control"},
    "Borrowed": {"titles": [TITLE]},
    "Edit": {"add": {"lists": [{"heading": "Staff favorites", "titles": [TITLE]}]}},
    "ExperimentSpec": {
        "name": EXPERIMENT,
        "arms": [{"name": "Control"}, {"name": "More new books", "strategy": "novelty"}],
    },
    "MadeUpReader": {"titles": [TITLE]},
    "NewCopy": {"copy_id": "i7654321", "title_id": TITLE, "status": "checked out"},
    "NewEvent": {"type": "click", "title_id": TITLE, "user_id": PATRON},
    "NewLoan": {"user_id": PATRON, "title_id": TITLE},
    "NewTitle": {
        "title": "Death on the Nile",
        "author": "Christie, Agatha",
        "genres": ["Mystery", "Classics"],
        "subjects": ["Detectives", "Murder", "Vacations"],
        "audience": "adult",
        "fiction": True,
        "language": "en",
        "first_published": 1937,
    },
    "Picks": {"titles": [TITLE], "genres": ["Mystery"]},
    "TokenRequest": {"purpose": "rows"},
    "Wishes": {"languages": ["en"], "mediums": ["book"]},
}
