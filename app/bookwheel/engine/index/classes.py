"""What a Dewey or Library of Congress class says about a book. The table is model-written."""

import re
from functools import lru_cache
from typing import NamedTuple

from bookwheel.engine.index.works import READING_MEDIUMS
from bookwheel.records import Title

# The longest start counts. Dewey has no point here, and the number of an LC class has four digits.
_TOPICS = {
    "": "0 8 7914 A P Z PN199",
    "Computing": "004 005 006 QA0076",
    "Philosophy": "1 B BC BD BH BJ",
    "Paranormal": "13 BF1",
    "Psychology": "15 BF",
    "Self-help": "158 1552 1559 6467 BF063 BF057",
    "Religion": "2 BL BM BP BQ BR BS BT BV BX",
    "Society": "3 H GN GT",
    "Sexuality": "1553 176 3067 6139",
    "Family and sexuality": "HQ",
    "Separation and bereavement": "30688 30689 3069",
    "Immigration": "3048 3251 3252 JV6 JV7",
    "Social problems": "362 365 HV",
    "Politics": "32 35 J",
    "Economics": "33 38 HB HC HD HE HG HJ",
    "Personal finance": "332024 HG0179",
    "Law": "34 K",
    "Military history": "355 358 359 U V",
    "True crime": "3641 HV62 HV65",
    "Education": "37 L",
    "Folklore": "398 GR",
    "Languages": "4",
    "Science": "5 Q GB GC GE",
    "Mathematics": "51 QA",
    "Nature": "508 577 578 58 59 QH QK QL",
    "Technology": "6 T",
    "Health": "61 3621 3622 3623 3624 3628 641563 641302 63608 R QM QP QR",
    "Agriculture": "63 S",
    "Gardening": "635 712 SB04",
    "Animals": "636 SF",
    "Home": "64 TX",
    "Cooking": "641 TX065 TX07 TX08",
    "Parenting": "649",
    "Business": "65 HF",
    "Art": "7 N",
    "Architecture": "72 NA",
    "Comics": "7415 PN67",
    "Crafts": "745 746 TT",
    "Photography": "77 TR",
    "Music": "78 M",
    "Theater": "791 792 PN2",
    "Games": "793 794 GV12 GV13 GV14 GV15",
    "Gambling": "795",
    "Sports": "79 GV",
    "History": "9 929 C D E F",
    "Travel": "91 G",
    "Biography": "92 CT",
}
_TOPIC_OF = {start: topic for topic, starts in _TOPICS.items() for start in starts.split()}
HARMLESS_CLASSES = (
    *("Computing", "Folklore", "Science", "Mathematics", "Nature", "Agriculture", "Gardening"),
    *("Animals", "Art", "Architecture", "Crafts", "Photography", "Music", "Theater", "Games"),
    *("Sports", "History", "Travel"),
)
"""Their books say nothing of a reader's life. Staff's list tells the sensitive ones by name."""
_FORMS = {"1": "Poetry", "2": "Drama", "4": "Essays", "7": "Humor"}
"""By the digit that follows the language in Dewey's 800s, where 3 is fiction."""
_TOLD_AS_STORIES = ("", "Comics", "Folklore", *_FORMS.values())

_DEWEY = re.compile(r"(?!CD|DVD|MP3)(?:[A-Z]{1,5}[ /-]?){0,3}?(\d{3})(?:[.,](\d+))?(?![\d,-]|\w\d)")
_LC = re.compile(
    r"(?:[A-Z]{1,5} )??([A-HJ-NP-VZ][A-Z]?)[A-Z]? ?(\d{1,4})(?:\.\d+)?[ .]{0,3}[A-Z]\d"
)
_LITERATURE = re.compile(r"8(?:39\d\d?|49\d|9\d\d|[1-8])([1-8])(?!.*09)")
_FICTION = re.compile(
    r"(?:[A-Z]{1,5}[ /-]?){0,2}?(?<!NON)(?<!NON[ -])(FIC|FICTION|ROMANS?)\b|PZ ?\d"
)
_STUDY = re.compile(r"critic|critique|biograph|interpr", re.IGNORECASE)


class Class(NamedTuple):
    """A broad topic, or blank, and whether the class is one of fiction, if it tells."""

    topic: str = ""
    fiction: bool | None = None


@lru_cache(10_000)
def read_class(call_number: str) -> Class | None:
    """What a call number says, or None if it is the library's own.

    >>> read_class("J 641.5 SMI"), read_class("QL737.C2 B3 2001"), read_class("BD 1234")
    (Class(topic='Cooking', fiction=False), Class(topic='Nature', fiction=False), None)
    """
    if _FICTION.match(call_number.upper()):
        return Class(fiction=True)
    if not (number := class_number(call_number)):
        return None
    if form := _LITERATURE.match(number):
        return Class(_FORMS.get(form[1], ""), form[1] == "3" or None)
    topic = next(filter(_TOPIC_OF.__contains__, (number[:end] for end in range(7, 0, -1))))
    return Class(_TOPIC_OF[topic], None if _TOPIC_OF[topic] in _TOLD_AS_STORIES else False)


@lru_cache(10_000)
def class_number(call_number: str) -> str:
    """The class as `_TOPICS` writes it, or blank."""
    text = re.sub(r"(?<=[\d.])[/'’]", "", call_number.upper())  # where a class may be cut short
    if found := _LC.match(text):
        return found[1] + found[2].zfill(4)
    return found[1] + (found[2] or "") if (found := _DEWEY.match(text)) else ""


def class_of(call_number: str | None, medium: str | None) -> Class:
    """The class of a book. Films and music are shelved by other schemes, with like numbers."""
    return (call_number and medium in READING_MEDIUMS and read_class(call_number)) or Class()


def with_class(title: Title) -> Title:
    """The title with its class's topic as a genre if it has none, and likewise for fiction."""
    if not title.call_number or (title.genres and title.fiction is not None):
        return title
    topic, fiction = class_of(title.call_number, title.medium)
    is_study = any(map(_STUDY.search, title.genres + title.subjects))
    if topic in _TOLD_AS_STORIES and (is_study or (title.subjects and topic in _FORMS.values())):
        return title  # books about an author are classed with the author's own
    fits = topic and (not title.fiction or topic in _TOLD_AS_STORIES)
    return title._replace(
        genres=title.genres or ((topic,) if fits else ()),
        fiction=fiction if title.fiction is None else title.fiction,
    )
