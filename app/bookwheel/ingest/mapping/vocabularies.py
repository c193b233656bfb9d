"""Which of a record's headings to keep, where several vocabularies say the same."""

from bookwheel.ingest.mapping.marc_fields import Field

_SOURCES = {
    "en": "lc lcsh lcshac lcgft fast gsafd sears bisacsh mesh aat homoit bicssc csh cct",
    "fr": "ram rameau rvm rvmgf fmesh electre rero",
    "de": "gnd gnd-content swd stw idsbb idszbz rswk bkl",
    "es": "bidex bidexsh embne abne qlsp renib lemb armarc bnmx",
    "nl": "gtt gtlm nbdbt brinkman bcl",
    "it": "nsbncf sbt",
    "ca": "lemac",
    "sv": "sao saogf",
    "fi": "ysa yso/fin",
    "cs": "czenas",
    "pl": "dbn jhpk",
}
_LANGUAGE_OF = {source: language for language, each in _SOURCES.items() for source in each.split()}
_LANGUAGE_OF |= dict.fromkeys("01235", "en") | {"6": "fr"}  # by MARC 21's second indicator
_UNSTATED = ("", "4", "local")


def source_of(field: Field) -> str:
    """The vocabulary that a MARC 21 heading states: its indicator, or else its $2."""
    return field.first("2").lower() if field.indicator2 in "7 " else field.indicator2


def in_one_language(headings: list[Field], sources: list[str], *preferred: str) -> list[Field]:
    """Those in the first preferred language that any is in, and those that state no vocabulary.

    FAST only repeats the Library of Congress's headings, in pieces.
    """
    languages = [_LANGUAGE_OF.get(source) for source in sources]
    kept = next((each for each in (*preferred, *languages) if each and each in languages), None)
    repeats = ("fast", "2") if "0" in sources or "1" in sources else ()
    return [
        heading
        for heading, source, language in zip(headings, sources, languages, strict=True)
        if (language == kept or source in _UNSTATED) and source not in repeats
    ]
