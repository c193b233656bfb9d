"""The query parameters that shape a page."""

import re
from datetime import date
from functools import lru_cache
from typing import Annotated, Any, Self, cast
from urllib.parse import parse_qsl

from fastapi import Request
from pydantic import BaseModel, Field, ValidationError

from bookwheel.api.routing import caller, services
from bookwheel.engine.rules.eligibility import Filters
from bookwheel.errors import InvalidInputError, first_complaint, refuse_misspelled
from bookwheel.ingest.clean import fields
from bookwheel.presentation.headings import LOCALES
from bookwheel.records import Audience, Strategy
from bookwheel.service.page import Choices
from bookwheel.times import day_of, now

Code = Annotated[str, Field(min_length=1, max_length=200)]
Day = Annotated[date, Field(ge=date(1800, 1, 1), le=date(2999, 12, 31))]

_LANGUAGE_RANGE = re.compile(r"\s*([a-z]+)[\w-]*\s*(?:;\s*q=([01](?:\.\d*)?))?\s*")


class FilterQuery(BaseModel, frozen=True):
    """The query parameters that filter titles.

    Parsed once for each distinct query string: FastAPI would spend a tenth of a cached reply.
    """

    @classmethod
    def of(cls, request: Request) -> Self:
        """The parameters of a request, checked."""
        return cast(Self, _parsed(cls, request.scope["query_string"]))

    @classmethod
    def documented(cls, reply: type[BaseModel]) -> dict[str, Any]:
        """The options of a route that takes these parameters and gives this reply."""
        schemas = cls.model_json_schema()["properties"].items()
        parameters = [
            {"name": name, "in": "query", "description": each["description"], "schema": each}
            for name, each in schemas
        ]
        return {"response_model": reply, "openapi_extra": {"parameters": parameters}}

    audience: Audience | None = Field(None, description="Left out, it follows from the loans")
    language: Code | None = Field(None, description="Of the books: `es`, or several: `es,en`")
    medium: Code | None = Field(None, description="Such as `book`, `large print` or `audiobook`")
    branch: Code | None = Field(None, description="Only what this branch holds")
    available: bool = Field(False, description="Only what is on the shelf, at `branch` if given")

    def choices(self, request: Request, base: str | None = None) -> Choices:
        """What a caller asks for, with the defaults and within what their credential allows."""
        stated = tuple(
            (name, str(value))
            for name in PageQuery.model_fields
            if (value := getattr(self, name, None))
        )
        filters = Filters(
            audience=caller(request).audience or self.audience,
            languages=_languages(self.language) if self.language else (),
            medium=self.medium and fields.medium(self.medium),
            branch=self.branch,
            available=self.available,
        )
        today = day_of(now(), services(request).runtime.database.policy.zone)
        return Choices(
            filters,
            today=getattr(self, "on", None) or today,
            public_by=date.max if caller(request).role == "staff" else today,
            strategy=getattr(self, "strategy", None),
            locale=locale_of(request),
            base=base and request.app.root_path + base,
            query=stated,
        )


class PageQuery(FilterQuery):
    """The parameters that shape a page."""

    strategy: Strategy | None = Field(None, description="The default is `combined`")
    on: Day | None = Field(None, description="A date to use as today")


class ListQuery(PageQuery):
    """The parameters of a list of carousels."""

    fill: int = Field(0, ge=0, le=100, description="Fill this many carousels in the same reply")


class RowQuery(PageQuery):
    """The parameters of one carousel."""

    page: int = Field(1, ge=1, le=1_000, description="Follow `next` rather than set this")


class TopQuery(PageQuery):
    """The parameters of the flat top-N."""

    limit: int = Field(10, ge=1, le=1_000, description="How many titles")


class SimilarQuery(FilterQuery):
    """The parameters of a list of similar titles."""

    limit: int = Field(15, ge=1, le=100, description="How many titles at most")


def locale_of(request: Request) -> str:
    """The best of our languages for the caller."""
    return _locale(request.headers.get("accept-language", "")[:200])


@lru_cache(1_000)
def _parsed(kind: type[FilterQuery], query: bytes) -> FilterQuery:
    stated = dict(parse_qsl(query.decode("latin-1")))
    try:
        refuse_misspelled(stated, kind.model_fields)
        return kind.model_validate(stated)
    except ValidationError as error:
        raise InvalidInputError(
            first_complaint([e | {"loc": ("query", *e["loc"])} for e in error.errors()])
        ) from None
    except ValueError as error:
        raise InvalidInputError(f"query: {error}") from None


def _languages(listed: str) -> tuple[str, ...]:
    codes = [fields.language(name) for name in listed.split(",")]
    if not all(codes):
        raise InvalidInputError("query.language: give codes such as `en` or `es,en`.")
    return tuple(filter(None, codes))


@lru_cache(1_000)
def _locale(accept_language: str) -> str:
    ranges = filter(None, map(_LANGUAGE_RANGE.fullmatch, accept_language.lower().split(",")))
    offers = [(float(each[2] or 1), each[1]) for each in ranges if each[1] in LOCALES]
    weight, locale = max(offers, key=lambda offer: offer[0], default=(0, ""))
    return locale if weight else LOCALES[0]
