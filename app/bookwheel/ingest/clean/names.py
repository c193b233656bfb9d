"""Titles and authors without the marks of cataloging."""

import re
from functools import lru_cache

from bookwheel.engine.index.bylines import first_inverted
from bookwheel.engine.index.text import words
from bookwheel.ingest.clean import fields

_LINK = re.compile(r"^880-\d\d\S* ")  # to the same field in another script
_SORTS_HERE = re.compile(r"(?i)^((?:the|an?|l[ae]s?|une?|de[rs]?|die|das|het|een) |l')@")
_ABBREVIATION = re.compile(
    r"(\b[^\W\d_a-z]|\.|\.\w|\. |\b(Jr|Sr|Dr|Mrs?|Ms|St|Co|Inc|Ltd|Bros|Esq|[Ee]tc)|&c)\.$"
)
_MATERIAL = re.compile(
    r" ?\[([^\[\]]{0,30}\b(?:(?:video ?)?recording|resource|material|large print|microform|dvd"
    r"|text|texte|enregistrement|ressource|images animées|braille|kit|music|e?book)\b[^\[\]]*)\]",
    re.IGNORECASE,
)
_BEFORE_CREDIT = re.compile(r" ?/ | /|(?<=[\].])/|[,.;](?= [Bb]y )| (?=\[(\w+ )?by\]|\[\w+ed\] by)")
_CREDIT = re.compile(r"$|\[|(by|par|von|door|por|\w+(ed|en) (and|by))\b|.*( ; |\.$)")

_DATES = re.compile(
    r"([,(] ?|\s(?=\d[\d.?]{3} ?-))(\b(b|d|ca|fl|born|died|active|approximately|née? en)\.? ?|- ?)*"
    r"(\d(\d\d|[\d.][.?]{2})|\d\d?(st|nd|rd|th) cent).*"
)
_ROLE = re.compile(
    r"(, ?|\. | ?[(\[])(joint |goodreads )?(author|editor|illustrator|artist|translator|compiler"
    r"|creator|composer|performer|narrator|photographer|director|writer|adapter|auteur|autrice"
    r"|illustrat(eur|rice)|éditeur|traduct(eur|rice)|scénariste|autor|verfasser(in)?|aut|comp\."
    r"|(dessin|réalis|adapt|narr)at(eur|rice)|composit(eur|rice)|interprète|photographe|coloriste"
    r"|préfacier|(?-i:eds?\.)|(?<=[(\[])eds?\.)"  # Ed. is also a name at the end of a heading
    r"(?!\w)(?! (?-i:[A-Z])).*",
    re.IGNORECASE,
)
_FULLER_FORM = re.compile(r" ?\([^()]*\)")
_AFTER_PUBLISHER = re.compile(r" [;:] .*|(^|,|\. ) ?(c|©|℗|cop\. |DL |impr\. )?\d\d[\d?-]{2}.*")
_NO_PUBLISHER = re.compile(r"not identified|non identifi|sine nomine|^unknown$", re.IGNORECASE)
_DEWEY = re.compile(r"\b\d{3}[/']?\.[\d/']+")


def trimmed(text: str) -> str:
    """The text without the punctuation that ends a catalog's field.

    >>> trimmed("Bats."), trimmed("Stalky and Co."), trimmed("Robb, J. D.,")
    ('Bats', 'Stalky and Co.', 'Robb, J. D.')
    """
    text = text.rstrip(" ,;:/=")
    if text.endswith(".") and not _ABBREVIATION.search(text[-7:]):
        return text[:-1].rstrip(" ,;:/=")
    return text


def joined(text: str, joint: str, part: str) -> str:
    """A title with one more part, and no second full stop between them.

    >>> joined("Emma :", ": ", "a novel"), joined("Who?", ". ", "Part 2"), joined("", ". ", "Emma")
    ('Emma: a novel', 'Who? Part 2', 'Emma')
    """
    if not text:
        return part
    before = trimmed(text)
    return before + (" " if joint == ". " and before.endswith((".", "?", "!")) else joint) + part


def title(value: str, author: str | None = None) -> tuple[str, str]:
    """The title, and the kind of material that it named in brackets.

    >>> title("Emma [videorecording] : a comedy / directed by Autumn de Wilde.")
    ('Emma: a comedy', 'videorecording')
    >>> title("Carrie / The Shining", "King, Stephen")
    ('Carrie / The Shining', '')
    """
    text = _SORTS_HERE.sub(r"\1", _LINK.sub("", fields.text(value)))
    if mark := _BEFORE_CREDIT.search(text):
        before, after = text[: mark.start()], text[mark.end() :].strip()
        names = {word for word in words(author or "") if len(word) > 2} - {"the", "and"}
        cataloged = " : " in before or before.endswith("]") or _CREDIT.match(after)
        if before and (("/" in mark[0] and cataloged) or not names.isdisjoint(words(after))):
            text = before
    if material := _MATERIAL.search(text, 1):
        text = text.replace(material[0], "")
    return trimmed(text.replace(" : ", ": ")) or text, material[1] if material else ""


@lru_cache(20_000)
def author(value: str) -> str | None:
    """The name without dates or role, in the catalog's order. Of several so ordered, the first.

    >>> author("Tolkien, J. R. R. (John Ronald Reuel), 1892-1973, author.")
    'Tolkien, J. R. R.'
    >>> author("Hugo, Victor (1802-1885). Auteur du texte"), author("Dr. Seuss")
    ('Hugo, Victor', 'Dr. Seuss')
    """
    name = _LINK.sub("", fields.text(value))
    if "," in (first := re.split(r"[;|]", name)[0]):
        name = first
    name = first_inverted(name)
    name = _ROLE.sub(lambda role: role[0][0].strip(",([ "), _DATES.sub("", name))
    if "," in name.partition("(")[0]:
        name = _FULLER_FORM.sub("", name)
    return None if name.lower() in ("n/a", "-", "?") else trimmed(name.replace(',"', '"')) or None


@lru_cache(10_000)
def publisher(value: str) -> str | None:
    """The name alone, also from a whole imprint.

    >>> publisher("New York : Holt, [2020]"), publisher("Stalky and Co.,"), publisher("[s.n.]")
    ('Holt', 'Stalky and Co.', None)
    """
    place, _, name = _LINK.sub("", fields.text(value)).partition(" : ")
    name = trimmed(_AFTER_PUBLISHER.sub("", re.sub(r"[\[\]]", "", name or place)))
    return name if re.search(r"[^\W\d]{2}", name) and not _NO_PUBLISHER.search(name) else None


@lru_cache(1_000)  # a title's copies mostly share one
def call_number(value: str) -> str | None:
    """Without the marks that show where a Dewey number may be cut short."""
    text = _DEWEY.sub(lambda number: re.sub("[/']", "", number[0]), fields.text(value))
    return (re.sub(r"(?<!\b[ODL])'", " ", text) if text.count("'") > 1 else text).strip(
        "[] "
    ) or None
