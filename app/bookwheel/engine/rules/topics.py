"""Topics that are known to be sensitive, or harmless. The lists are model-written."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from bookwheel.engine.index.text import words

# In English, Dutch, French, German and Spanish. A star stands for any beginning or ending.
_TOPICS = {
    "health": """health, disease*, illness*, cancer*, tumor*, leukemia, diabet*, dementia,
        alzheimer*, parkinson*, epilep*, hiv, aids, medical, medicine, patients, chronic,
        chronically, disabilit*, disabled, autis*, asperger*, adhd, attention deficit, dyslexi*,
        pregnan*, infertil*, fertility, miscarriage*, abortion*, contracepti*, birth control,
        menopaus*, puberty, menstruat*, obesity, weight loss, diet*, syndrome*, terminally ill,
        *gezondheid*, *ziekte*, *kanker*, zwanger*, sante, maladie*, malade*, sida, handicap*,
        grossesse, avortement, *gesundheit*, *krankheit*, *krebs*, schwanger*, *behinder*,
        salud, enfermedad*, embarazo, aborto, discapaci*, sclerosis, sclerose, hepatitis,
        herpes, impoten*, incontinen*, asthma, arthritis, fibromyalgia, endometriosis, cerebral
        palsy, heart attack, hypertension, palliati*, hospice*, euthanas*, demenz*, dementie,
        demence, demencia, lupus, tdah, adhs, stutter*, stotter*, begaiement, tartamud*, enures*,
        bed wetting, bedwetting, bettnass*, bedplas*, allerg*""",
    "mental health": """mental*, depress*, anxiety, bipolar, schizophreni*, psychiatr*,
        psychotherap*, therapy, suicid*, self harm, self mutilation, self injur*, self help,
        disorder*, anorexi*, bulimi*, trauma*, ptsd, grief, bereave*, zelfmoord, zelfdoding,
        rouw*, deuil, anxiete, selbstmord, suizid*, trauer*, depresion, ansiedad, panic attack*,
        phobia*, psychosis, psychose*, insomnia, burnout, burn out, *stoornis*, essstorung*,
        angststorung*, zwangsstorung*, *therapie*, duelo""",
    "sexuality": """sex, sexual*, erotic*, pornograph*, gay, gays, lesbian*, homosexual*,
        bisexual*, asexual*, transgender*, transsexual*, nonbinary, non binary, intersex*,
        queer, lgbt*, glbt*, gender identity, gender dysphoria, gender transition, coming out,
        prostitut*, seks*, homoseks*, lesbisch*, erotiek, erotique*, sexuel*, homosexuel*,
        lesbienne*, transgenre*, transidentite, schwul*, erotik*, sexo""",
    "abuse": """abuse*, abusive, rape, incest*, molest*, domestic violence, family violence,
        battered, harassment, stalking, bullying, victims, *misbruik*, *mishandel*, verkracht*,
        pesten, viol, maltrait*, harcelement, violence conjugale, violences conjugales,
        *missbrauch*, vergewaltig*, *mobbing, hausliche gewalt, abuso*, maltrato*, violacion,
        acoso""",
    "addiction": """addict*, alcoholi*, drug, drugs, opioid*, heroin, cocaine, gambling,
        sobriety, twelve step, *verslav*, alcooli*, toxicoman*, drogue*, magersucht, spielsucht,
        alkoholsucht, sucht, *abhangigkeit, alkoholi*, droge*, adiccion*, droga*""",
    "family": """divorc*, separation, separated, custody, adultery, infidelity, marital,
        adoption, foster care, foster children, widow*, echtscheid*, scheiding, scheidung*,
        ehescheid*, separacion, adopcion""",
    "money and law": """debt*, bankrupt*, foreclosure*, eviction*, poverty, homeless*,
        unemploy*, public welfare, prisoners, ex convicts, parole, *schulden*, armoede,
        werkloos*, dette*, surendettement, chomage, pauvrete, armut, arbeitslos*, insolvenz*,
        deuda*, pobreza, desempleo""",
    "belief": """religio*, faith, god, prayer*, spiritual*, theolog*, atheis*, christian*,
        catholic*, protestant*, mormon*, jehovah*, church*, bible*, biblical, jesus, islam*,
        muslim*, quran, koran, judais*, jewish, jews, torah, hindu*, buddh*, sikh*, wicca*,
        cults, godsdienst*, religie*, geloof, bijbel*, joden*, christen*, chretien*,
        catholique*, juif*, musulman*, priere*, dieu, eglise*, bouddh*, glaube*, bibel*, juden*,
        kirche*, cristian*, catolic*, biblia, judio*, iglesia*, communism, socialism, anarchism,
        labor unions""",
    "migration": """immigra*, emigra*, migrant*, refugee*, asylum, deportation, undocumented,
        illegal aliens, noncitizen*, naturalization, citizenship, vluchteling*, asiel*,
        refugie*, asile, sans papiers, einwander*, fluchtling*, asyl*, inmigra*, refugiado*,
        asilo""",
}

SENSITIVE_TOPICS = tuple(" ".join(term.split()) for t in _TOPICS.values() for term in t.split(","))


# In the same languages. A heading is harmless if each of its words is, in the singular or with -s.
_HARMLESS = {
    "forms": """fiction, nonfiction, non, novel, story, stories, tale, short, literature, literary,
        classic, poetry, poem, drama, play, essay, humor, humour, comic, graphic, manga, picture,
        book, adventure, mystery, mysteries, thriller, crime, detective, fantasy, horror, romance,
        western, fairy, folklore, legend, mythology, biography, biographies, memoir, atlas, map,
        guidebook, periodical, roman, nouvelle, conte, litterature, poesie, theatre, bande,
        dessinee, album, policier, aventure, biographie, biografie, biografia, literatur,
        literatuur, literatura, lyrik, gedichten, krimi, marchen, sprookje, strip, novela, cuento,
        poesia, teatro, sachbuch, documentaire""",
    "kitchen": """cooking, cookery, cookbook, recipe, baking, bread, cake, cookie, dessert, pastry,
        soup, salad, pasta, pizza, cheese, chocolate, coffee, tea, spice, barbecuing, fruit,
        vegetable, cuisine, recette, patisserie, gateau, gateaux, fromage, kochen, kochbuch, kuche,
        backen, brot, kuchen, rezepte, koken, kookboeken, recepten, bakken, cocina, receta,
        reposteria""",
    "home and crafts": """garden, gardening, plant, flower, rose, tree, houseplant, compost, farm,
        agriculture, beekeeping, craft, handicraft, knitting, crocheting, sewing, quilting,
        embroidery, weaving, pottery, origami, woodwork, woodworking, carpentry, furniture,
        interior, decoration, jardin, jardinage, potager, plante, fleur, arbre, bricolage, tricot,
        couture, broderie, garten, gartenbau, pflanzen, blumen, baume, basteln, stricken, nahen,
        hakeln, tuinieren, tuinen, planten, bloemen, bomen, breien, haken, knutselen, jardineria,
        planta, manualidad, costura""",
    "nature": """nature, natural, animal, wildlife, bird, watching, cat, dog, horse, pony, ponies,
        rabbit, bear, wolf, wolves, whale, shark, fish, insect, bee, butterflies, mammal, reptile,
        dinosaur, fossil, pet, mushroom, forest, mountain, river, sea, ocean, island, beach,
        desert, volcano, weather, season, spring, summer, autumn, winter, snow, ecology, animaux,
        oiseau, oiseaux, chat, chien, cheval, chevaux, dinosaure, foret, montagne, natur, tiere,
        vogel, katze, katzen, hund, hunde, pferd, pferde, dinosaurier, wald, natuur, dieren,
        katten, honden, paarden, naturaleza, pajaro, gato, perro, caballo, dinosaurio""",
    "science": """science, scientist, astronomy, space, universe, planet, star, moon, earth, mars,
        physics, chemistry, biology, botany, zoology, geology, geography, evolution, mathematics,
        geometry, algebra, invention, technology, engineering, electronics, robot, robotics,
        computer, programming, philosophy, astronomie, espace, chimie, biologie, geologie,
        geographie, mathematique, informatique, philosophie, wissenschaft, weltraum, physik,
        chemie, mathematik, informatik, technik, wetenschap, sterrenkunde, wiskunde, filosofie,
        ciencia, astronomia, fisica, quimica, matematica, filosofia""",
    "history": """history, historical, ancient, medieval, middle, ages, century, civilization,
        antiquities, archaeology, empire, castle, king, queen, knight, pirate, viking, renaissance,
        world, war, exploration, explorer, histoire, historique, antiquite, archeologie, siecle,
        guerre, mondiale, chateau, chateaux, geschichte, mittelalter, weltkrieg, geschiedenis,
        middeleeuwen, wereldoorlog, historia, historica, guerra, mundial""",
    "arts": """art, artist, painting, painter, drawing, watercolor, sculpture, architecture,
        design, photography, calligraphy, music, musician, jazz, opera, guitar, piano, dance,
        ballet, theater, cinema, film, fashion, peinture, dessin, aquarelle, photographie, musique,
        danse, kunst, malerei, zeichnen, architektur, fotografie, musik, schilderen, tekenen,
        muziek, arte, pintura, dibujo, fotografia, musica""",
    "sports and games": """sport, football, soccer, baseball, basketball, tennis, golf, cricket,
        rugby, hockey, cycling, bicycle, swimming, skiing, sailing, fishing, hiking, camping,
        mountaineering, game, chess, puzzle, toy, lego, joke, riddle, train, railroad, car,
        automobile, airplane, aviation, ship, boat, truck, jeux, echecs, velo, randonnee, voile,
        fussball, schach, spiele, wandern, eisenbahn, voetbal, schaken, wandelen, fietsen, deporte,
        futbol, ajedrez""",
    "places": """travel, voyage, reise, reisen, reisefuhrer, reizen, reisgidsen, viaje, village,
        africa, america, antarctica, asia, australia, europe, britain, canada, china, egypt,
        england, france, germany, greece, india, ireland, italy, japan, mexico, netherlands,
        portugal, scotland, spain, united, states, london, paris, rome, american, british, chinese,
        french, german, greek, indian, italian, japanese, mediterranean, mexican, spanish, thai,
        allemagne, angleterre, egypte, espagne, italie, japon, francaise, italienne, deutschland,
        frankreich, italien, spanien, europa, nederland, frankrijk, espana, francia, italia""",
}
_HARMLESS_WORDS = frozenset(" ".join(_HARMLESS.values()).replace(",", " ").split())
_JOINING = re.compile(r"and|of|the|in|et|de|du|des|la|le|les|d|l|und|en|y|i+|\d+(st|nd|rd|th|e)?")

_VERSE = re.compile(r"poetry|poesi[ea]s?|lyrik|gedichten|drama|plays")
_STORIES = re.compile(
    r"(?!.*(\bnon\b|gra(ph|f)i)).*\b(fiction|novels?|novelas?|romans?|myster(y|ies)|thrillers?"
    r"|fantasy|romance|horror|westerns?|krimis?|short stories|fairy tales)\b"
)
# As in "Cooking with ..." or "Art after my ...", where what follows may be in no heading.
_CIRCUMSTANCE = frozenset(
    """with without for after against despite my me i your free stop living coping healing cure
    avec sans pour apres contre mon ma mes mit ohne bei fur nach gegen trotz mein meine met zonder
    bij voor na tegen mijn con sin para despues contra mi""".split()  # noqa: SIM905
)


def is_harmless_topic(heading: Iterable[str]) -> bool:
    """Whether each word of a heading is harmless.

    >>> is_harmless_topic(["cooking", "italian"]), is_harmless_topic(["cooking", "for", "one"])
    (True, False)
    """
    telling = [word for word in heading if not _JOINING.fullmatch(word)]
    forms = ((word, word.removesuffix("s"), word.removesuffix("es")) for word in telling)
    return bool(telling) and not any(map(_HARMLESS_WORDS.isdisjoint, forms))


def hints_at_circumstance(title: str) -> bool:
    """Whether a title's words suggest something about the life of its reader."""
    return not _CIRCUMSTANCE.isdisjoint(words(title))


def is_literature(record: Mapping[str, Any]) -> bool:
    """Whether a record is known to be of fiction, or of poetry or drama on no named subject."""
    genres = [" ".join(words(genre)) for genre in record["genres"]]
    if not record["subjects"] and any(map(_VERSE.fullmatch, genres)):
        return True
    return any(map(_STORIES.match, genres)) if record["fiction"] is None else record["fiction"]
