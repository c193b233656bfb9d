"""Which records are editions of one book.

A key, which a record gives by itself, brings namesakes together. `find_works` then compares those:
whether a subtitle names another volume or just explains the title shows only beside the others.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from bookwheel.engine.index.bylines import name_words
from bookwheel.engine.index.text import fold, words
from bookwheel.records import KeyedTitle, Title

KEY_VERSION = "2 "
"""Starts each key. Raise it with any change to `work_key`, and stored keys are made again."""

READING_MEDIUMS = (
    *(None, "book", "large print", "braille", "ebook"),
    *("audiobook", "eaudiobook", "sound recording"),
)
_NOBODY = {"anonymous", "anon", "anonyme", "unknown", "inconnu", "various", "divers", "collectif"}
_NOBODY |= {"author", "authors", "artists", "auteur", "auteurs"}  # as in Various artists

_STOCK = (
    r"(an? |the |un |una |een )?(novel|novella|roman|novela|memoir|thriller|mystery|recit)"
    r"|an? [\w' ]{1,40} (novel|mystery|thriller)|a novel of [\w ]{1,30}"
    r"|large (print|type)( edition)?|gros caracteres|(un)?abridged|e-?book|(e-?)?audio ?(book)?"
    r"|paperback|hardcover|[\w' -]{1,30} (edition|ed\.)|movie tie-in"
    r"|sound recording|electronic resource|texte integral"
)
_STOCK_SUBTITLE = re.compile(rf"(?::|\(|\[| - ) ?({_STOCK}) ?(?:[)\]]|(?=[:.(\[]|$))")
_OTHER_TITLE = re.compile(r"([,;:] (or|ou|oder)\b|,? or,| = ).*")
_SUBTITLE = re.compile(r"(?::|\(|\[| [-–—] |(?<=\w{4})\. |, (?=an? ))(?![\s#]*\d)")
_ARTICLE = re.compile(r"^(the|an?|le|la|les|un|une|el|los|las|der|die|das|de|het|een|il) |^l['’]")
_LABEL = r"\b(?:v|vol|volume|bk|book|no|part|t|tome|livre|band|teil|deel|season)"
_VOLUME = re.compile(rf"[ .,:;(\[-]{{0,3}}{_LABEL}\W{{0,3}}0*(?=\d)|\b0+(?=\d)")
_SPELLED = str.maketrans({"&": " and ", "+": " plus ", "'": "", "’": ""})

_ADAPTED = re.compile(r"gra(ph|f)i(c|que)\b|young|junior|kids|children|adapt")
_ANOTHER_BOOK = re.compile(
    rf"{_ADAPTED.pattern}|\b\d\d?\b|{_LABEL} ([ivx]+|one|two|three|four|five|six|seven)\b"
    r"|\b(sequel|prequel|companion|workbook|(study|readers?|teachers?) guide|summary|screenplay"
    r"|script|play|journal|cookbook|colou?ring|picture book|manga|comic|bande dessinee|sampler"
    r"|collection|trilogy|omnibus|box(ed)? ?set|supplement|solutions|answers|exercices|corriges)\b"
)
_EXPLAINS = re.compile(
    r"(an?|how|why|what|my|our|your|notes|lessons|essays|stories|poems|memoirs|une?|comment"
    r"|pourquoi|essai|histoire|eine?|wie|warum|una|een|hoe|waarom"
    r"|the (\w+ ){0,3}(story|history|life|biography|science|psychology|power|art|guide))\b"
)


class _Edition(NamedTuple):
    name: str
    subtitle: str
    kind: tuple[Hashable, ...]
    """Author, broad format, language, and whether it is a comic."""


def work_key(title: Title) -> str:
    """Equal for all editions of a work, and for few other records.

    A title without an author stands alone.
    """
    if title.work_id:
        return f"{KEY_VERSION}work {title.work_id}"
    author, (name, _) = name_words(title.author or ""), _name(title.title)
    if _NOBODY.issuperset(author) or not name:
        return f"{KEY_VERSION}title {title.id}"
    initials = "".join(sorted(author[0][0] + author[-1][0]))
    return f"{KEY_VERSION}{name.rstrip(' 0123456789') or name}/{initials}"


def find_works(keyed: Sequence[KeyedTitle], main_language: str) -> list[int]:
    """For each title, the index of the first edition of its work."""
    sizes, namesakes = Counter(each.work_key for each in keyed), defaultdict(list)
    for row, each in enumerate(keyed):
        if sizes[each.work_key] > 1:
            namesakes[each.work_key].append(row)
    originals = list(range(len(keyed)))
    for rows in namesakes.values():
        first: dict[Hashable, int] = {}
        books = _books([keyed[row].title for row in rows], main_language)
        for row, book in zip(rows, books, strict=True):
            originals[row] = first.setdefault(book, row)
    return originals


def commonest_language(counts: Mapping[str | None, int]) -> str:
    """The library's main language, which is that of a record that states none."""
    stated = sorted(language for language, count in counts.items() if language and count)
    return max(stated, key=counts.__getitem__, default="")


def _books(titles: list[Title], main_language: str) -> list[Hashable]:
    """For each of some namesakes, a value that it shares with the other editions of its work."""
    if titles[0].work_id or not titles[0].id:  # stated, or numbers that are no title
        return [None] * len(titles)
    surnames: dict[frozenset[str], str] = {}
    editions = [_edition(title, surnames, main_language) for title in titles]
    subtitled = {e for e in editions if e.subtitle and not _ANOTHER_BOOK.search(e.subtitle)}
    rivals = Counter((each.name, each.kind) for each in subtitled)
    explained = {
        each
        for each, title in zip(editions, titles, strict=True)
        if each in subtitled and rivals[each.name, each.kind] == 1 and _only_explains(each, title)
    }
    return [
        (e.name if e in explained else f"{e.name} {e.subtitle}".strip(), e.kind) for e in editions
    ]


def _edition(title: Title, surnames: dict[frozenset[str], str], main_language: str) -> _Edition:
    """`surnames` makes one person of Liu Cixin and Cixin Liu."""
    (name, subtitle), author = _name(title.title), name_words(title.author or "?") or [""]
    # Volumes may share the title of their series. Other editions may lack the number.
    number = title.series_number
    if number not in (None, 1) and not subtitle and name in _name(title.series or name)[0]:
        name += f" {number:g}"
    kind = (
        surnames.setdefault(frozenset(author), author[-1]),
        title.medium in READING_MEDIUMS or title.medium,
        title.language or main_language,
        any(re.search("comic|graphic nov|manga|dessinee", fold(each)) for each in title.genres),
    )
    return _Edition(name, subtitle, kind)


def _only_explains(edition: _Edition, title: Title) -> bool:
    """Whether the title would name the same book without its subtitle."""
    if _EXPLAINS.match(edition.subtitle) or edition.name[-1].isdigit():
        return True
    return title.series_number == 1 or (title.fiction is False and not title.series_number)


def _name(title: str) -> tuple[str, str]:
    """The words of the main title, with any volume number, and those of the subtitle.

    >>> _name("The Hobbit, or, There and back again"), _name("Naruto. Vol. 02: The worst client")
    (('hobbit', ''), ('naruto 2', 'the worst client'))
    """
    text = fold(title)
    if not text.replace(" ", "").isalpha():  # most are, and need none of this
        text = _STOCK_SUBTITLE.sub(lambda m: m[0] if _ADAPTED.search(m[1]) else "", text)
        text = _OTHER_TITLE.sub(lambda m: m[0] if _ANOTHER_BOOK.search(m[0]) else "", text)
        text = _VOLUME.sub(" ", text).replace("c#", "c sharp")
    name, *subtitle = _SUBTITLE.split(_ARTICLE.sub("", text).translate(_SPELLED), maxsplit=1)
    name, rest = " ".join(words(name)), " ".join(words("".join(subtitle)))
    return (name, rest) if name else (rest, "")
