"""A MARC record and its fields, which are split only when they are asked for."""

from collections.abc import Callable

SUBFIELD = "\x1f"


class Field:
    """One data field: two indicators, and subfields that each have a code and a value.

    >>> field = Field(SUBFIELD.join(["10", "aEmma :", "ba novel "]))
    >>> field.indicator1, field.subfields, field.values("b")
    ('1', [('a', 'Emma :'), ('b', 'a novel ')], ['a novel'])
    """

    __slots__ = ("_text", "indicator1", "indicator2")

    def __init__(self, text: str) -> None:
        self._text, self.indicator1, self.indicator2 = text, text[:1], text[1:2]

    @property
    def subfields(self) -> list[tuple[str, str]]:
        """Each code with its value as written, in order."""
        return [(part[0], part[1:]) for part in self._text.split(SUBFIELD)[1:] if part]

    @property
    def text(self) -> str:
        """All subfields with their codes, between bars, to search for words."""
        return self._text.replace(SUBFIELD, "|")

    def by_code(self) -> dict[str, str]:
        """The last value of each code, as written."""
        return {part[:1]: part[1:] for part in self._text.split(SUBFIELD)[1:]}

    def first(self, code: str) -> str:
        """The first value of a code, trimmed. Blank if there is none."""
        return self._text.partition(SUBFIELD + code)[2].partition(SUBFIELD)[0].strip()

    def values(self, codes: str) -> list[str]:
        """The trimmed values of the subfields with any of these codes, in order."""
        parts = self._text.split(SUBFIELD)[1:]
        return [part[1:].strip() for part in parts if part and part[0] in codes]


class Record(dict[str, list[str]]):
    """The fields under each tag, held as ISO 2709 writes them. The leader's tag is `leader`."""

    def fields(self, *tags: str) -> list[Field]:
        """The data fields with these tags, in the order of the tags."""
        found: list[Field] = []
        for tag in tags:
            if tag in self:
                found += map(Field, self[tag])
        return found

    def changed(self, change: Callable[[str], str]) -> Record:
        """The record with each value changed."""
        return Record(
            (tag, [SUBFIELD.join(map(change, text.split(SUBFIELD))) for text in texts])
            for tag, texts in self.items()
        )

    def first(self, tag: str, code: str = "") -> str:
        """The first such subfield or, without a code, the control field. Blank if there is none."""
        for text in self.get(tag, ()):
            start = text.find(SUBFIELD + code)
            if not code or start >= 0:
                return text[start + 2 :].partition(SUBFIELD)[0].strip() if code else text
        return ""
