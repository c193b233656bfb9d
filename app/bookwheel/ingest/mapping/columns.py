"""Which column holds which field."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from bookwheel.engine.index.text import fold
from bookwheel.ingest.mapping.systems import System

# Each field's other names, best first, without case, accents, spaces or punctuation.
_TITLE_ID = """biblionumber bibnum bibnumber bibid biblioid bibrecordid bibrecordnum bibrecordnumber
    bibliographicrecordid recordbiblio record recordid recordnumber instanceid iteminstanceid mmsid
    catalogkey catkey bookid titlenumber idnotice nnotice ndenotice nonotice numeronotice
    numerodenotice notice"""
_COPY_ID = """itemnumber targetcopy itemid itemrecordid itemrecordnum recorditem record2
    idexemplaire nexemplaire exemplaire"""
_BARCODE = "itembarcode copybarcode codebarres codebarre"
_USER_ID = """patronid borrowernumber usr borrowerid memberid readerid patronrecordid recordpatron
    patronnumber user patron borrower member cardnumber patronbarcode userbarcode idlecteur
    nlecteur nolecteur numerolecteur lecteur emprunteur abonne adherent usager"""
_HIDDEN = "suppressed suppress opacsuppress discoverysuppress deleted"
CODES = {
    "call_number": "itemcallnumber call callno shelfmark cote signatur classmark",
    "item_type": "itype circmodifier materialtypename materialtype",
    "collection": "ccode itemcollection collectioncode",
    "shelf": "shelvinglocation shelflocation permanentlocation location effectivelocationname",
    "branch": """homebranch homelibrary owninglib owninglibrary circlib library branchcode
        holdingbranch itemlocation effectivelocationname location bibliotheque""",
    "status": "statusname itemstatus itemstatuscode copystatus statut",
    "suppression": "",
}
"""The fields that hold a library's own codes, the narrowest first."""
_ALIKE = 0.55


class Layout(NamedTuple):
    """The fields of one kind of record, each with the other headers that it goes by."""

    fields: Mapping[str, str]
    required: tuple[tuple[str, ...], ...]
    """One field of each group."""


LAYOUTS = {
    "titles": Layout(
        {
            "title_id": f"{_TITLE_ID} id uri",
            "title": "booktitle besttitle titre titel titulo titolo",
            "subtitle": "soustitre ondertitel untertitel",
            "author": """authors primaryauthor mainauthor bestauthor creator contributorsname
                auteur auteurs autor autore verfasser""",
            "genres": "genre genreform",
            "subjects": """subject subjectsvalue subjectheadings topics sujets sujet onderwerpen
                schlagworter materias tags keywords motscles""",
            "audience": "targetaudience agegroup agelevel publiccible publicvise public",
            "medium": "format binding materialtype support typededocument",
            "fiction": "isfiction literaryform",
            "language": "languages languagecode lang langue taal sprache idioma",
            "year": """publicationyear pubyear publishyear yearpublished copyrightdate
                publicationdate pubdate publicationdateofpublication pubinfo annee anneededition
                anneedepublication datedepublication datedeparution jaar jahr""",
            "first_published": "originalpublicationyear originalyear firstpublishyear",
            "added": "dateadded addedat addedon dateaccessioned dateacquisition datedacquisition",
            "series": "seriestitle seriesname seriesvalue serie",
            "series_number": "seriesindex seriesno seriesposition seriesvolume volume tome",
            "isbn": "isbn13 isbn10 isbns",
            "work_id": "groupedworkid",
            "hidden": _HIDDEN,
            "summary": """abstract synopsis blurb annotation description comments resume
                samenvatting zusammenfassung inhalt resumen sinopsis""",
            "publisher": """publishers publishercode publicationpublisher pubinfo editeur verlag
                uitgever""",
            **CODES,
            "call_number": f"{CODES['call_number']} dewey deweydecimal ddc lcclassification lcc",
            "suppression": "bcode3",
        },
        (("title_id",), ("title",)),
    ),
    "copies": Layout(
        {
            "copy_id": f"{_COPY_ID} id",
            "barcode": _BARCODE,
            "title_id": _TITLE_ID,
            "added": """dateaccessioned dateadded addedat dateacquired activedate createditem
                created2 created createdate metadatacreateddate dateacquisition datedacquisition""",
            "withdrawn": "wthdrawn",
            "lost": "itemlost",
            "not_for_loan": "",
            "hidden": _HIDDEN,
            "circulates": "circulate lendable",
            "restricted": "",
            "visible": "opacvisible",
            "out": "onloan checkedout duedate datedue due datederetour",
            **CODES,
            "suppression": "icode2",
        },
        (("copy_id", "barcode"), ("title_id",)),
    ),
    "loans": Layout(
        {
            "user_id": _USER_ID,
            "title_id": _TITLE_ID,
            "copy_id": _COPY_ID,
            "barcode": _BARCODE,
            "loaned_at": """issuedate xactstart loandate checkoutdate checkoutdatetime checkoutgmt
                checkouttime checkedout checkout borrowedat borrowdate dateborrowed outdate
                loanedon loaned loantime borrowedon borrowed issuedat issuedon issued dateissued
                checkedoutat chargedate datepret datedepret datedupret dateemprunt datedemprunt
                ausleihdatum uitleendatum transactiongmt transactiondate datetime date timestamp""",
            "event": "transactiontype eventtype type action",
            "op_code": "",
            "renewal": "parentcirc isrenewal",
            "privacy": "",
        },
        (("user_id",), ("title_id", "copy_id", "barcode")),
    ),
    "ratings": Layout(
        {
            "user_id": _USER_ID,
            "title_id": f"{_TITLE_ID} itemid",
            "rating": "score",
            "part": "split",
        },
        (("user_id",), ("title_id",), ("rating",)),
    ),
}


def plain(header: str) -> str:
    """A header without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, fold(header[:200])))


def named(cells: Sequence[str]) -> list[str]:
    """A name of its own for each column.

    >>> named(["RECORD #", "", "RECORD # "])
    ['RECORD #', 'column 2', 'RECORD # 2']
    """
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        seen[name := " ".join(cell.split()) or f"column {number}"] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return names


def match(
    layout: Layout, names: Sequence[str], system: System, chosen: Mapping[str, str]
) -> dict[str, int]:
    """The column of each field that has one. A `chosen` header keeps only its own meaning."""
    columns = {plain(name): index for index, name in reversed(list(enumerate(names)))}
    taken = {*map(plain, chosen.values()), *system.misleading}
    found = {}
    for field, aliases in layout.fields.items():
        usual = [plain(field), *(alias for alias in aliases.split() if alias not in taken)]
        wanted = [plain(chosen[field])] if field in chosen else usual
        if present := [name for name in wanted if name and name in columns]:
            found[field] = columns[present[0]]
    return found


def likeliest(
    layout: Layout, wanted: Sequence[Sequence[str]], names: Sequence[str]
) -> dict[str, str]:
    """For one field of each wanted group, the header that is most like its names, or blank."""
    scored = (
        (_likeness(plain(name), [plain(field), *layout.fields[field].split()]), field, name)
        for group in wanted
        for field in group
        for name in names[:100]
    )
    found: dict[Sequence[str], tuple[str, str]] = {}
    for score, field, name in sorted(scored, key=lambda each: -each[0]):
        if score > _ALIKE and all(name != taken for _, taken in found.values()):
            found.setdefault(next(group for group in wanted if field in group), (field, name))
    return dict(found.get(group, (group[0], "")) for group in wanted)


def _likeness(header: str, usual: list[str]) -> float:
    return max(
        SequenceMatcher(None, header, name).ratio() + (len(name) > 3 and name in header) / 4
        for name in usual
    )
