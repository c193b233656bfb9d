"""What a copy's status says: whether it can be lent, and whether it is on the shelf."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

from bookwheel.ingest.clean import fields
from bookwheel.ingest.clean.vocabulary import Terms

State = Literal["barred", "out", "in", "lendable"]
"""Not lendable; away for now; on the shelf; or lendable, wherever it is."""

# In English, French, German, Dutch, Spanish and Italian. Codes leave out the spaces.
_STATES: dict[State, str] = {
    "barred": r"""(?<!not )(?<!non )(lost|missing|withdrawn|discard\w*|weed\w*|deleted|damaged
        |stolen|billed|unavailable|ordered|reference|hidden|suppressed|restricted|destroyed)
        |on_order|claim\w*_return\w*|long_overdue|out_of_circ\w*
        |(not(_yet|_currently)?|no_longer)_(available|for_loan|loanable|received)
        |non_circ\w*|(library|house|staff)_(use|only)\w*|order_closed|lost_\w+|write_off|trace
        |(perdu|pilonne|retire|manquant|desherbe|exclu|egare|disparu|vole|abime|deteriore|supprime
        |elimine|commande)e?|pilon|indisponible|(non|pas)_(disponible|empruntable|pretable|rendu)
        |sur_place|introuvable
        |bestellt|vermisst|verloren|verlust|ausgesondert|ausgeschieden|makuliert|beschadigt
        |gesperrt|prasenz\w*|nicht_(verfugbar|ausleihbar|entleihbar)
        |in_bestelling|besteld|vermist|afgeschreven|afgevoerd|beschadigd|zoek
        |niet_(beschikbaar|uitleenbaar|aanwezig)
        |(en_)?pedido|(perdid|extraviad|retirad|danad|expurgad|excluid|desaparecid)[oa]|baja
        |no_(disponible|prestable)|(smarrit|scartat|ordinat|pers|esclus)[oa]|non_disponibile""",
    "out": r"""checked_out|(on_)?loan(ed)?|out|due|overdue|issued|charged|borrowed|(in_)?transit
        |(on_)?holds?(_shelf)?|awaiting_\w+|waiting|paged|in_process\w*|processing|catalog\w+ing
        |not_(on_shel\w+|checked_in)|bindery|mending|(in_)?repair|ill|emprunte|prete|en_pret|sorti|reserve|transfert
        |(en_)?(reparation|reliure|traitement|equipement)|ausgeliehen|entliehen|verliehen
        |vorgemerkt|unterwegs|bearbeitung|uitgeleend|gereserveerd|onderweg|prestado|reservado
        |en_prestamo|in_prestito""",
    "in": r"""available|(check|on)_shel(f|ves)|checked_in|^in$|reshelving|shelving|(on_)?display
        |(recently|just)_returned|disponib[il]+e|en_rayon|verfugbar|ausleihbar|beschikbaar
        |aanwezig""",
    "lendable": r"circulating|lendable|normal|ok|active|storage|stacks|reserves|magasin",
}
_WORDS = Terms({s: p.replace("\n        ", "").replace("_", " ?") for s, p in _STATES.items()})


@lru_cache(1_000)
def read_status(status: str) -> State | None:
    """None for a status that we do not know.

    >>> [read_status(each) for each in ("ON_ORDER", "Prêté", "Available", "Shelf 9")]
    ['barred', 'out', 'in', None]
    """
    return _WORDS.find(fields.keyword(status.replace("_", " ")))


def is_suppressed(row: Mapping[str, Any]) -> bool:
    """Whether Sierra's code for it has one of the usual values. A library may add its own."""
    return str(row.get("suppression", "")).strip().lower() in ("n", "s", "d")
