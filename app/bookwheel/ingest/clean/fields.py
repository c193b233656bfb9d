"""Single values, as people write them. One that cannot be read is unknown, never guessed."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from bookwheel.engine.index.text import words
from bookwheel.ingest.clean import vocabulary
from bookwheel.ingest.clean.audiences import read_note, settle
from bookwheel.records import Audience
from bookwheel.times import DAY, now

ID_LIMIT = 500
TEXT_LIMIT = 10_000
IMPLAUSIBLE = "the date is before 1800 or in the future"
NULLS = frozenset(("", "NULL", r"\N", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#DIV/0!"))

_CONTROL = "\x00-\x1f\x7f-\x9f\ud800-\udfff"
_UNFIT = re.compile(f"[{_CONTROL}]")
_INVISIBLE = re.compile(
    rf"\x1b(\[[\d;]*m|[HI])|(?!\s)[{_CONTROL}\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]"
)
_FLOAT = re.compile(r"(0|[1-9]\d{0,14})[.,]00?")
_REFORMATTED = re.compile(r"\d([.,]\d+)?[eE]\+\d+|\d{16,}[.,]00?|[1-9]\d{0,2}(,\d{3})+(\.00?)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(([ \xa0\u202f'’]\d{3})+([.,]00?)?|(\.\d{3}){2,}(,00?)?)")
_NON_SORTING = re.compile(r"<<([^<>]{1,30})>>|¬(?=\w)|(?<=[\w'])¬")
_EXTENT = re.compile(r"\d ?(pp?|pages?|leaves|v|vols?|volumes?|cm|mm|min|s|seiten|blz|pagin\w+)\b")
_THOUSANDS = re.compile(r"(?<=\b\d)[,.'’ ](?=\d{3}\b)")
_YEAR = re.compile(r"^-?\d{1,4}(?=(\.0+)?$)|(?<!\d)(1\d|20)\d\d(?=\D|$|\d{4}$)")
_OTHER_CALENDAR = re.compile(
    r"\b1[34]\d\d(?= ?(A\.? ?H|H|S\.?H|H\.?S|Sh|hijr\w*)\b| ?[هش]|\D{1,12}(1[89]|20)\d\d\b)",
    re.IGNORECASE,
)
_FIRST_PRINTED = 1460
_ISBN = re.compile(r"(?<!\d)(97[89]\d{10}|\d{9}[\dX])(?!\d)")
_YEAR_1800 = -62_091 * DAY


def if_readable[Raw, Value](read: Callable[[Raw], Value], raw: Raw) -> Value | None:
    """What `read` makes of a value, or None if it refuses the value."""
    with suppress(ValueError):
        return read(raw)
    return None


def code(text: str) -> str:
    """The text without the spaces around it or the `.0` that pandas and spreadsheets add.

    >>> code(" 12.0"), code("0042"), code("12.5")
    ('12', '0042', '12.5')
    """
    if text.isalnum():
        return text
    number = _FLOAT.fullmatch(text := text.strip())
    return number[1] if number else text


def identifier(text: str, name: str = "the id", *, typed: bool = True) -> str:
    """The id as written, trimmed. Raises ValueError if it is missing, unfit or rounded.

    Digits in groups of three count as a spreadsheet's doing, unless a program sent them.
    """
    text = text.strip()
    if text.isalnum() and len(text) <= ID_LIMIT and text not in NULLS:
        return text
    if text in NULLS or not text.strip(".-"):  # nor could a URL name `..`
        raise ValueError(f"{name} is missing")
    if len(text) > ID_LIMIT or _UNFIT.search(text):
        raise ValueError(f"{name} has control characters or is over {ID_LIMIT} characters long")
    if _REFORMATTED.fullmatch(text) or (typed and _GROUPED.fullmatch(text)):
        raise ValueError(
            f"a spreadsheet has rounded {name} or grouped its digits. Export it again, and do "
            "not open it in a spreadsheet unless that column is formatted as text"
        )
    return text


def text(value: str, limit: int = TEXT_LIMIT) -> str:
    """The value as one line of composed Unicode, or blank if it spells a null."""
    if len(value) > limit:
        raise ValueError(f"a field is longer than {limit:,} characters")
    if not value.isprintable():
        value = _INVISIBLE.sub("", value)
    if "<<" in value or "¬" in value:
        value = _NON_SORTING.sub(r"\1", value)
    value = unicodedata.normalize("NFC", " ".join(value.split()))
    return "" if value in NULLS else value


def keyword(value: str) -> str:
    """The words of a value in lower case and without accents, for looking it up."""
    return " ".join(words(code(text(value))))


@lru_cache(1_000)
def flag(value: str) -> bool | None:
    """Yes, no or None. Any number but 0 is a yes, as in Koha's codes for why a copy is lost."""
    word = keyword(value)
    return bool(word.strip("0 ")) if word[:1].isdigit() else vocabulary.FLAGS.get(word)


@lru_cache(1_000)
def fiction(value: str) -> bool | None:
    """Whether a value says fiction, or None if it says neither that nor nonfiction."""
    return vocabulary.FICTION_FLAGS.get(keyword(value).replace(" ", ""), flag(value))


@lru_cache(1_000)
def audience(value: str) -> Audience | None:
    """The audience that a word or a range of ages names.

    >>> audience("Young Adult"), audience("Ages 4-8"), audience("Grades 9-12"), audience("General")
    ('teen', 'child', 'teen', None)
    """
    return settle([read_note(code(text(value)))])


@lru_cache(1_000)
def medium(value: str) -> str | None:
    """Our name for a medium or, for something such as a telescope, the library's."""
    word = keyword(value)
    if word in vocabulary.UNKNOWN or _EXTENT.search(word):
        return None
    return vocabulary.MEDIUMS.find(word) or word


@lru_cache(1_000)
def language(value: str) -> str | None:
    """The primary BCP 47 code of the first language named.

    >>> language("fre"), language("en-US"), language("Español"), language("und")
    ('fr', 'en', 'es', None)
    """
    import langcodes  # slow to load

    word = keyword(value[:100].replace("_", " ")).partition(" ")[0]
    with suppress(ValueError):
        tag = langcodes.Language.get(vocabulary.LANGUAGES.find(word) or word)
        if tag.is_valid() and tag.language not in ("mul", "zxx", "mis"):
            return tag.language
    return None


@lru_cache(1_000)
def year(value: str) -> int | None:
    """The first year of our calendar in a value.

    >>> year("c1998."), year("1432 [2011]"), year("19uu"), year("1432 AH"), year("-720")
    (1998, 2011, None, None, -720)
    """
    written = _OTHER_CALENDAR.sub("", _THOUSANDS.sub("", text(value)))
    found = _YEAR.search(written)
    return int(found[0]) or None if found and int(found[0]) < 2100 else None


@lru_cache(1_000)
def printing_year(value: str) -> int | None:
    """The year of an imprint. One from before printing is of another calendar."""
    found = year(value)
    return found if found and found >= _FIRST_PRINTED else None


def isbn(value: str) -> str | None:
    """The first ISBN in a value, without its hyphens."""
    written = text(value).upper().replace("-", "")
    found = _ISBN.search(written) or _ISBN.fullmatch(re.sub("[ ,.]", "", written))
    return found[0] if found else None


def loan_period() -> tuple[int, int]:
    """The earliest and latest plausible times, with a day's grace for a wrong clock or zone."""
    return _YEAR_1800, now() + DAY
