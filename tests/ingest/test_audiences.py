"""No book for older readers passes for a child's. Doubt means unknown."""

import pytest

from tests.ingest.exports import fixed, marc, record

JUVENILE = fixed(at22="j")
CASES = [
    # About children's books
    (None, "650  0$aChildren's stories$xPsychological aspects."),
    (None, "650  0$aPicture books for children$xPublishing."),
    (None, "650  0$aChildren's poetry$xAppreciation."),
    (None, "650  0$aYoung adult fiction$xMarketing."),
    (None, "650  0$aBoard books$xDesign."),
    (None, "650  0$aCats$xJuvenile literature$vBibliography."),
    (None, "650  0$aChildren's stories, American$xStories, plots, etc."),
    (None, fixed(at33="0"), "650  7$aChildren's stories.$2fast"),
    (None, fixed(at33="0"), "650  7$aPicture books for children.$2fast"),
    (None, "650  7$aChildren's stories.$2fast", "655  7$aCriticism, interpretation, etc.$2fast"),
    ("child", "650  0$aChildren's stories$xAuthorship$vJuvenile literature."),
    ("child", "650  0$aChildren's stories, French$vTranslations into English."),
    ("child", fixed(at33="1"), "650  0$aChildren's stories."),
    ("child", fixed(at33="0"), "650  0$aSharks$vJuvenile literature."),
    ("child", fixed(at33="0"), "655  7$aPicture books for children."),
    # Notes that forbid, rate or address adults
    (None, "521 8 $aNot suitable for ages 0-17."),
    (None, "521 8 $aRated R; not for children under age 17."),
    (None, "521   $aFor parents of children ages 2-6."),
    (None, "521 2 $aTeachers of grades K-3."),
    (None, "521   $aA guide for anyone who works with ages 3-5."),
    (None, "521   $aReading level: grade 3."),
    (None, "521   $aDéconseillé aux moins de 12 ans."),
    (None, JUVENILE, "521   $aUnsuitable for readers under 16."),
    (None, "521 8 $aMPAA rating: PG-13.", "650  0$aDragons$vJuvenile films."),
    (None, "521   $aPour les professeurs; 6-8 ans"),
    (None, "521   $aFor nannies. Ages 4-8."),
    *((None, JUVENILE, f"521   $a{note}") for note in ("Adult fiction", "FSK 16", "R", "PG13")),
    (None, "385   $aChildren", "385   $aParents"),
    ("child", JUVENILE, "521   $aNot suitable for children under 3 years. Small parts."),
    # Teen evidence beside a juvenile code
    ("teen", JUVENILE, "521 1 $a014-018."),
    ("teen", JUVENILE, "521   $a14 and up."),
    ("teen", JUVENILE, "521   $a13+"),
    ("teen", JUVENILE, "521   $aGrades 7-9."),
    ("teen", JUVENILE, "521   $aGr. 8 up."),
    ("teen", JUVENILE, "521   $aAges 10-18."),
    ("teen", JUVENILE, "521   $aFor young adults."),
    (None, JUVENILE, "521   $aAges 14 and up due to violence."),
    ("teen", JUVENILE, "521 8 $aRated T for teen."),
    ("teen", JUVENILE, "385   $aHigh school students$2lcdgt"),
    ("teen", JUVENILE, "655  7$aYoung adult fiction.$2lcsh"),
    ("teen", JUVENILE, "650  7$aYOUNG ADULT FICTION / Romance / General.$2bisacsh"),
    ("adult", JUVENILE, "521   $a18+"),
    ("child", JUVENILE, "521 1 $a008-012.", "521 2 $aGrades 4-6."),
    ("child", JUVENILE, "521   $aAges 9-99."),
    ("child", JUVENILE, "521 0 $a12.5"),
    # Months
    ("child", '521 1 $a"15 months to 5 years"--Box.'),
    ("child", "521 1 $aAges 18 months and up."),
    ("child", "521   $a18-36 mos."),
    ("child", "521   $aÀ partir de 18 mois."),
    ("child", "521   $aAb 24 Monaten."),
    ("child", JUVENILE, "521   $aA bath book for babies of 18 months."),
]


def test_each_kind_of_record(desk):
    records = (record(f"001 {n}", "245 00$aA", *lines) for n, (_, *lines) in enumerate(CASES))
    desk.load("titles", marc(*records))
    titles = desk.titles()
    assert [(titles[str(n)].audience, *case[1:]) for n, case in enumerate(CASES)] == CASES


def test_a_book_about_childrens_stories_keeps_its_subject_and_is_no_fiction(desk):
    heading = "650  0$aChildren's stories$xPsychological aspects."
    desk.load("titles", marc(record("001 1", fixed(at33="0"), "245 00$aA", heading)))
    title = desk.titles()["1"]
    assert (title.subjects, title.fiction) == (("Children's stories",), False)


@pytest.mark.parametrize(
    ("rows", "audience"),
    [
        ("1,A,Ages 18 months and up,", "child"),
        ("1,A,For teachers of ages 4-8,Cats -- Juvenile literature", None),
        ("1,A,adult,\n1,A,child,", "adult"),
    ],
)
def test_the_same_holds_in_a_table(desk, rows, audience):
    desk.load("titles", f"title_id,title,audience,subjects\n{rows}\n")
    assert desk.titles()["1"].audience == audience
