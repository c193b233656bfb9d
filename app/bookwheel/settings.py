"""Settings: environment variables over an optional bookwheel.toml. See docs/settings.md."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)
from pydantic_settings import SettingsError as UnreadableSettingError

from bookwheel.engine.presets import PRESETS, Preset
from bookwheel.errors import SettingsError, first_complaint, near_miss
from bookwheel.records import Audience, PresetName


def _shaped(pattern: str, example: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"it must look like {example}")
        return text

    return AfterValidator(check)


Origin = Annotated[str, _shaped(r"https?://[^/\s*]+", "https://catalog.example.org")]
UrlTemplate = Annotated[
    str,
    _shaped(
        r"(https?://|/)([^{}]|\{(id|isbn|title|author)\})*",
        "https://catalog.example.org/record/{id}, with {id}, {isbn}, {title} or {author}",
    ),
]


def _split(value: Any) -> Any:
    texts = value.replace(",", " ").split() if isinstance(value, str) else value
    return [str(text).rstrip("/").lower() for text in texts] if isinstance(texts, list) else texts


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _ids(value: Any) -> Any:
    listed = value if isinstance(value, list | tuple) else str(value).split(",")
    return [str(each).strip() for each in listed]


SourceName = Literal["koha", "evergreen", "oai-pmh"]
_SOURCE_URLS = {
    "koha": (r"https?://[^/\s*@?#]+(/[^\s?#{}]*)?", "https://catalog.example.org"),
    "evergreen": (r"postgres(ql)?://.*", "postgresql://user:password@host/evergreen"),
    "oai-pmh": (r"https?://\S+", "https://catalog.example.org/oai"),
}
CodedField = Literal[
    "call_number", "item_type", "collection", "shelf", "branch", "status", "suppression"
]


class CodeMeaning(BaseModel, extra="forbid", frozen=True):
    """What one of the library's own codes says about a copy or its title."""

    audience: Audience | None = None
    medium: str | None = None
    hidden: bool | None = None
    branch: str | None = None
    out: bool | None = None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="BOOKWHEEL_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
    )

    data_dir: Path = Field(default_factory=lambda: Path.home() / ".bookwheel")
    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    secret: Annotated[SecretStr, Field(min_length=16)] | None = None

    preset: PresetName = "library"
    page: dict[str, Any] = {}
    title_url: UrlTemplate | None = None
    cover_url: UrlTemplate | None = None
    second_cover_url: UrlTemplate | None = None
    hold_url: UrlTemplate | None = None

    source: Annotated[SourceName | None, BeforeValidator(_lower)] = None
    source_url: SecretStr | None = None
    source_seconds: PositiveFloat = 120
    reconcile_hours: PositiveInt = 24
    availability_minutes: PositiveFloat = 60

    origins: Annotated[tuple[Origin, ...], NoDecode, BeforeValidator(_split)] = ()
    root_path: Annotated[str, _shaped(r"(/[\w.~-]+)*", "/bookwheel")] = ""
    token_minutes: PositiveInt = 15
    token_requests_per_minute: PositiveInt = 300
    key_requests_per_minute: PositiveInt | None = None
    cache_minutes: PositiveInt = 60

    codes: dict[CodedField, dict[str, CodeMeaning]] = {}
    anonymous_patrons: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_ids)] = ()

    opt_in: bool = False
    retention_days: PositiveInt | None = None
    event_days: PositiveInt = 180

    train_loans_per_year: tuple[PositiveInt, PositiveInt] | None = None
    train_months: PositiveInt | None = None
    text_model: str | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    _file: tuple[str, frozenset[str]] = ("", frozenset())

    @property
    def file(self) -> tuple[str, frozenset[str]]:
        """The full path of the file that was read, if any, and the names that it has."""
        return self._file

    @property
    def source_address(self) -> str:
        """The `source_url`. For Koha that is the OPAC's root, even if a page of it was pasted."""
        return _address(self.source, self.source_url)

    @model_validator(mode="before")
    @classmethod
    def _follow_source(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Koha's address tells where its pages are."""
        source, address = _lower(values.get("source")), values.get("source_url")
        if source in _SOURCE_URLS:
            address, (pattern, example) = _address(source, address), _SOURCE_URLS[source]
            if not re.fullmatch(pattern, address):
                raise ValueError(f"source_url must look like {example}")
        if source != "koha":
            return values
        pages = {"title_url": "opac-detail.pl", "hold_url": "opac-reserve.pl"}
        links = {k: f"{address}/cgi-bin/koha/{v}?biblionumber={{id}}" for k, v in pages.items()}
        origins = [*_split(values.get("origins", ())), "/".join(str(address).split("/")[:3])]
        return links | values | {"origins": origins}

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls, _config_file())

    def page_preset(self, name: PresetName | None = None) -> Preset:
        """A preset with the library's own values under `page` laid over it."""
        return Preset.model_validate(PRESETS[name or self.preset].model_dump() | self.page)

    def arm_preset(self, name: PresetName) -> Preset:
        """Patrons did not choose their arm, so each keeps the guards, also once it is adopted."""
        return self.page_preset(name).model_copy(update={"guarded": True})


def _address(source: str | None, url: SecretStr | str | None) -> str:
    text = url.get_secret_value() if isinstance(url, SecretStr) else str(url or "")
    return text.partition("/cgi-bin/")[0].rstrip("/") if source == "koha" else text


def load_settings() -> Settings:
    """From the environment and the settings file. A mistake in either is named."""
    _refuse_misspelled_variables()
    try:
        settings = Settings()
        settings.page_preset()
        if (file := _config_file()).is_file():
            names = TomlConfigSettingsSource(Settings, file).toml_data
            settings._file = (str(file.resolve()), frozenset(names))
    except ValidationError as error:
        raise SettingsError(f"Setting {first_complaint(error.errors())}.") from None
    except (tomllib.TOMLDecodeError, UnreadableSettingError, UnicodeError) as error:
        raise SettingsError(f"{_config_file()} or a variable cannot be read: {error}.") from None
    return settings


def _refuse_misspelled_variables() -> None:
    """Ignoring one could keep what should be deleted. Unlike names may be another program's."""
    known = [*Settings.model_fields, "config"]
    for variable in os.environ:
        prefix, _, name = variable.lower().partition("__")[0].partition("_")
        if prefix == "bookwheel" and name not in known and (meant := near_miss(name, known)):
            raise SettingsError(f"{variable} is not a setting. Write BOOKWHEEL_{meant.upper()}.")


def _config_file() -> Path:
    named = os.environ.get("BOOKWHEEL_CONFIG")
    if named and not Path(named).is_file():
        raise SettingsError(f"BOOKWHEEL_CONFIG names {named}, which is not a file.")
    return Path(named or "bookwheel.toml")
