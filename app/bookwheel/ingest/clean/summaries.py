"""Summaries as plain text."""

import html
import re

from bookwheel.ingest.clean import fields

SUMMARY_LIMIT = 2_000

_BREAK = re.compile(
    r"</?(p|br|div|li|[uo]l|h\d|blockquote|t[rdh]|table|hr)\b[^<>]*>", re.IGNORECASE
)
_MARKUP = re.compile(
    r"<(script|style)\b[^<]*|<!--[^<>]*>|</?(script|style|a|b|i|u|em|strong|span|font|su[bp]|img"
    r"|cite|small|html|body)(\s[^<>]*=[^<>]*|\s*/?)>",
    re.IGNORECASE,
)
_CREDIT = re.compile(r"(?<=[\"”.!?]) ?(--|—) ?[\w ,.'’&]{0,50}$")


def summary(value: str) -> str | None:
    """Without markup or a note of its source, and cut at a word if it is over the limit.

    >>> summary('"<p>Tom &amp; <i>Jo</i> set sail.</p>"--Provided by publisher.')
    'Tom & Jo set sail.'
    """
    text = value[: fields.TEXT_LIMIT]
    if "<" in text or "&" in text:
        text = _MARKUP.sub("", _BREAK.sub(" ", html.unescape(text)))
    text = fields.text(text)
    if credit := _CREDIT.search(text, max(len(text) - 60, 0)):
        text = text[: credit.start()]
    if text.count('"') == 2 and text[0] == text[-1] == '"':
        text = text[1:-1].strip()
    if len(text) > SUMMARY_LIMIT:
        return text[: SUMMARY_LIMIT - 1].rsplit(" ", 1)[0] + "…"
    return text or None
