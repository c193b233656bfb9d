"""The words that catalogs use, as patterns over lower-case words without accents."""

import re
from collections.abc import Iterator, Mapping

from bookwheel.records import Audience


class Terms[Term]:
    """Our terms, each with a pattern for the words that mean it."""

    def __init__(self, patterns: Mapping[Term, str], *, whole: bool = False) -> None:
        form = r"^(?:{})$" if whole else r"\b(?:{})\b"
        self._patterns = {term: re.compile(form.format(each)) for term, each in patterns.items()}
        self._any = re.compile(form.format("|".join(patterns.values())))

    def find_all(self, text: str) -> Iterator[Term]:
        """Every term whose pattern is in the text, in the order of their definition."""
        candidates = self._patterns.items() if self._any.search(text) else ()
        return (term for term, pattern in candidates if pattern.search(text))

    def find(self, text: str) -> Term | None:
        """The first term whose pattern is in the text."""
        return next(self.find_all(text), None)


_YES = "true t yes y x oui o ja j si vrai waar wahr verdadero"
_NO = "false f no n non nee nein faux onwaar falsch falso"
UNKNOWN = frozenset(("", "n a", "na", "nan", "none", "unknown", "unknown binding"))

FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
FICTION_FLAGS = dict.fromkeys(("fiction", "fic"), True)
FICTION_FLAGS |= dict.fromkeys(("nonfiction", "nonfic", "nfic", "nf", "n"), False)

AUDIENCES: Terms[Audience] = Terms(
    {
        "teen": r"teen\w*|young adults?|ya|adolescents?|ados?|jeunes? adultes?|jugend\w*|tieners?"
        r"|(middle|junior high|high) school students|(seventh|eighth|ninth|tenth|eleventh|twelfth)"
        r" grade students|youth",
        "child": r"child|children( ?s)?|kids?|juv|juvenile|junior|j|preschool|preteens?"
        r"|middle grade|enfants?|jeunesse|jeugd|kind|kinder\w*|infantil"
        r"|infants|toddlers|(pre)?school children|kindergart[e]?ners|elementary school students"
        r"|(first|second|third|fourth|fifth|sixth) grade students|tout petits|petite enfance",
        "adult": r"adult(s|es?|os?)?|volwassenen?|erwachsene|(older|middle aged) people",
    },
    whole=True,
)

MEDIUMS = Terms(
    {
        "eaudiobook": r"e ?audio( ?books?)?|(downloadable|digital) audio( ?books?)?",
        "ebook": r"e ?books?|electronic books?|epub|kindle|livres? numeriques?",
        "large print": r"large ?(print|type)|gros caracteres|grote letters?|grossdruck",
        "audiobook": r"audio ?books?|(?<!cd )(?<!music )audio|spoken|books? on (cd|tape)"
        r"|talking books?|playaway|livres? (audio|lus?|cd)|textes? lus?|luisterboek(en)?"
        r"|horbuch|audiolibros?",
        "video": r"(?<!jeu )(?<!jeux )videos?(?! games?)|videorecording|videodisc|dvds?"
        r"|blu ?ray|vhs|films?|movies?",
        "music": r"(?<!sheet )(?<!printed )music(?! score)|musique|muziek|musik|vinyl"
        r"|phonograph record|(?<!book )(?<!with )(?<!and )cds?(?! rom)",
        "periodical": r"periodicals?|magazines?|journals?|serials?|newspapers?|revues?",
        "braille": r"braille",
        "book": r"books?|bk|print|text|hard(back|cover)|paperback|livres?|boek(en)?|buch|libros?"
        r"|textes? imprimes?|library binding|broche|relie|poche|taschenbuch|gebunden\w*",
    }
)

MATERIALS = {"sound recording": "sound recording", "cartographic material": "map", "kit": "kit"}
"""What a title may say in brackets, beside the mediums."""

LANGUAGES = Terms(
    {
        "ar": "arabic|arabe",
        "de": "german|deutsch|allemand|duits|aleman",
        "en": "english|anglais|engels|englisch|ingles",
        "es": "spanish|espanol|castellano|espagnol|spaans|spanisch",
        "fr": "french|francais|frans|franzosisch|frances",
        "it": "italian|italiano|italien",
        "nl": "dutch|nederlands|neerlandais|flemish",
        "no": "norwegian|norsk|nb|nob",
        "pt": "portuguese|portugues|portugais",
        "zh": "chinese|mandarin|cantonese|chinois",
        "da": "danish",
        "el": "greek",
        "fa": "persian|farsi",
        "fi": "finnish",
        "he": "hebrew",
        "hi": "hindi",
        "ja": "japanese",
        "ko": "korean",
        "la": "latin",
        "pl": "polish",
        "ru": "russian",
        "sv": "swedish",
        "tr": "turkish",
        "uk": "ukrainian",
        "cy": "welsh",
        "vi": "vietnamese",
        "fil": "tagalog",
        "bn": "bengali",
        "ur": "urdu",
        "cs": "czech",
    }
)

_COMICS = r"comics?( books?( strips etc)?)?|graphic novels?|mangas?|bandes? dessinees?"
_BIOGRAPHY = r"(auto)?biogra(ph|f)(y|ies?|ias?)"
_POETRY = r"poetry|poesies?|poesia|gedichten|lyrik"

GENRES = Terms(
    {
        "Mystery": r"myster(y|ies)|detectives?|policiers?|policiacas?|krimi\w*",
        "Thriller": r"thrillers?|suspense|spy|espionage|espionnage",
        "Crime": r"(?<!true )crime|noir",
        "Science fiction": r"science ?fiction|sci fi|ciencia ficcion|anticipation",
        "Fantasy": r"fantasy|fantastic|fantastiques?|fantasticas?",
        "Horror": r"horror|ghost|horreur|epouvante",
        "Romance": r"romance|love stories|romantic|d amour|sentimentaux|sentimental|liebesroman",
        "Historical fiction": r"historical( fiction| novels?|$)|romans? historiques?"
        r"|novelas? historicas?|historische\w* roman\w*",
        "Adventure": r"adventure|aventures?|aventuras",
        "Humor": r"humou?r|humorous|comed(y|ies)|humoristiques?",
        "Westerns": r"westerns?",
        "Short stories": r"short stories|^nouvelles",
        "Picture books": r"picture books?|livres d images|^albums?|prentenboek\w*|bilderbuch",
        "Coming of age": r"bildungsromans?|coming of age",
        "Fairy tales": r"fairy tales|contes de fees",
        "Comics": _COMICS,
        "Biography": _BIOGRAPHY,
        "Poetry": _POETRY,
        "Drama": r"^drama|^plays|^theatre|pieces de theatre",
        "Cooking": r"cookbooks|livres de cuisine",
        "Travel": r"guidebooks|travel writing|recits de voyages?",
    }
)

SUBDIVISIONS = Terms(
    {
        "Comics": _COMICS,
        "Biography": rf"(juvenile )?{_BIOGRAPHY}",
        "Poetry": rf"(juvenile )?({_POETRY})",
        "Humor": r"(juvenile )?humou?r",
        "Drama": r"drama|theatre",
        "Travel": r"guidebooks|description and travel|descriptions et voyages",
    },
    whole=True,
)
"""The subdivisions of a subject that say what a book is."""

FORM_AUDIENCES: Terms[Audience] = Terms(
    {
        "teen": r"^young adult|^teen (fiction|films)|pour (adolescents|jeunes adultes)"
        r"|jugendbuch",
        "child": r"^juvenile (\w*fiction|literature|works|films|poetry|drama|humor|sound|biography"
        r"|software|materials)|^children ?s (stories|poetry|fiction|audiobooks|films|songs|plays)"
        r"|^picture books for children|^board books|pour la jeunesse|pour enfants|kinderbuch"
        r"|(ficcion|novela|literatura) (juvenil|infantil)"
        r"|^(romans?|albums?|documentaires?) jeunesse",
    }
)

FICTION = re.compile(
    r"^(?!.*\bnon ?fiction)(.*\bfiction( \w+)?$|(juvenile )?fiction\b|novels?$|novelas?\b"
    r"|romans?( nouvelles.*| pour.*| \w+)?$|ficcion\b|.* mystery stories"
    r"|(short|love|adventure|mystery|children ?s) stories)"
)

FORM = re.compile(
    r"\b(fiction|stories|novels|tales|films|comic books strips etc|television programs)( \w+)?$"
    r"|^(romans|novelas?) |^(picture|board|large type|electronic|talking) books|^comics|^juvenile "
    r"(works|literature|nonfiction)|^(biographies|cookbooks|bildungsromans?|audiobooks)$"
    r"|^video recordings for|^(informational|illustrated|instructional.*|young adult) works$"
    r"|^(dvd|blu ray) .*discs$|^cartoons and comics$"
)
"""A subject that may say what a book is, rather than what it is about."""

FORM_DETAIL = re.compile(
    r"|(juvenile |young adult )?(fiction|literature|works|films|poetry|drama|humor|software)"
    r"|juvenile sound recordings|translat\w+ .*|\d\dth century|periodicals|collections|specimens"
    r"|comic books strips etc|pictorial works|general|united states|great britain|canada|australia"
)
"""The subdivisions that leave a form a form. After any other, the book is about that form."""

NO_GENRE = re.compile(
    r"(juvenile |young adult |children ?s |general )?((non ?)?fiction|literature|works|novels?"
    r"|stories|films|materials)?( general| films| television programs)?"
    r"|romans?( nouvelles.*| pour .*)?|novelas?|ficcion|ouvrages .*|children ?s|electronic .*"
    r"|large (type|print).*|.*(audio ?books?|talking books|recordings?|discs|hearing impaired)"
    r"|(downloadable|video|dvd|blu ray|compact|livres (audio|numeriques|en gros)) ?.*|e ?books?"
    r"|(illustrated|informational|instructional and educational) works|feature(s| films)"
    r"|.*(periodicals?|language materials)|translations|children ?s stories \w+"
)

NO_TOPIC = re.compile(
    r"|.*\d.*|general\w*|(history|histoire) (and|et) criti\w+|criti\w+ (and|et) interpretation"
    r"|etats unis|france|england|europe|research|recherche|anecdotes|quotations|citations"
    r"|scores.*|literary collections|reviews|caricatures and cartoons|.*catalogs|interviews|maps"
    r"|.*\b(fiction|romans?|litt?erature|jeunesse|juvenile?|ficcion|novela|films?|recordings?)\b.*"
)
"""Further subdivisions that add nothing to a subject."""
