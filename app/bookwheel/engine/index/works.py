"""Which records are editions of one book: those alike in title, author, format and language."""

import re

from bookwheel.engine.index.text import fold, words
from bookwheel.records import Title

_READING = (None, "book", "large print", "ebook", "audiobook", "eaudiobook", "braille")
_NOBODY = {"anonymous", "anon", "anonyme", "unknown", "inconnu", "various", "divers", "collectif"}
_NOBODY |= {"author", "authors", "artists", "auteur", "auteurs"}  # as in Various artists

_STOCK = (
    r"(an? |the |un |una |een )?(novel|novella|roman|novela|memoir|thriller|mystery|recit)"
    r"|an? [\w' ]{1,40} (novel|mystery|thriller)|a novel of [\w ]{1,30}"
    r"|large (print|type)( edition)?|gros caracteres|(un)?abridged|e-?book|(e-?)?audio ?(book)?"
    r"|paperback|hardcover|[\w' -]{1,30} (edition|ed\.)|movie tie-in"
)
_NOT_THE_ORIGINAL = re.compile(r"graphic|young|junior|kids|children|adapt")
_SUBTITLE = re.compile(rf"(?::|\(|\[| - ) ?({_STOCK}) ?(?:[)\]]|(?=[:.(\[]|$))")
_ARTICLE = re.compile(r"^(the|an?|le|la|les|un|une|el|los|las|der|die|das|de|het|een|il) |^l['’]")
_VOLUME = re.compile(r"\b(?:(?:v|vol|volume|bk|book|no|t|tome|band|deel) )?0*(\d+)\b")
_SPELLED = str.maketrans({"&": " and ", "+": " plus ", "'": "", "’": ""})


def work_key(title: Title) -> str:
    """Equal for the editions of one work. A title without an author stands alone."""
    if title.work_id:
        return f"work {title.work_id}"
    author, name = sorted(words(title.author or "")), _name(title.title)
    if _NOBODY.issuperset(author) or not name:
        return f"title {title.id}"
    # Volumes may share the title of their series. Other editions may lack the number.
    number = title.series_number
    if number not in (None, 1) and name in _name(title.series or title.title):
        name += f" {number:g}"
    medium = "" if title.medium in _READING else title.medium
    language = "" if title.language == "en" else title.language or ""
    return f"{name}/{' '.join(author)}/{medium}/{language}"


def _name(title: str) -> str:
    """
    >>> _name("The Hobbit: a novel (Large print)"), _name("Naruto. Vol. 02")
    ('hobbit', 'naruto 2')
    """
    text = _SUBTITLE.sub(lambda m: m[0] if _NOT_THE_ORIGINAL.search(m[1]) else "", fold(title))
    plain = " ".join(words(_ARTICLE.sub("", text).translate(_SPELLED).replace("c#", "c sharp")))
    return _VOLUME.sub(r"\1", plain)
