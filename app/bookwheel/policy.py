"""The library's policy: the settings that decide how its data is read and how long it is kept."""

import os
from contextlib import suppress
from datetime import tzinfo
from functools import cache
from typing import Any, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel

from bookwheel.errors import SettingsError
from bookwheel.secret import Secret
from bookwheel.settings import CodedField, CodeMeaning, Settings

POLICY_SETTINGS = ("codes", "anonymous_patrons", "opt_in", "retention_days", "event_days")


class Policy(BaseModel, frozen=True):
    """It is stored with the data, so that a process without the settings obeys it too."""

    codes: dict[CodedField, dict[str, CodeMeaning]] = {}
    anonymous_patrons: tuple[str, ...] = ()
    """Their keys, in hex: no id is stored."""
    opt_in: bool = False
    retention_days: int | None = None
    event_days: int = Settings.model_fields["event_days"].default
    files: dict[str, str] = {}
    """The settings file that stated each of the above, where one did."""

    time_zone: str | None = None
    former_zones: tuple[str, ...] = ()
    """Those in which times were read before `rezoned_at`."""
    rezoned_at: int = 0

    @property
    def zone(self) -> tzinfo:
        return zone_named(self.time_zone or "UTC")

    @property
    def days_of_events(self) -> int:
        """For how long impressions and clicks are kept."""
        return min(self.event_days, self.retention_days or self.event_days)

    def restated(self, settings: Settings, secret: Secret) -> Self:
        """With what the settings state, and without what their file has ceased to state."""
        stated = settings.model_dump(include=settings.model_fields_set & {*POLICY_SETTINGS})
        if ids := stated.get("anonymous_patrons"):
            stated["anonymous_patrons"] = [secret.patron_key(each).hex() for each in ids]
        file, in_file = settings.file
        ceased = (name for name, source in self.files.items() if source == file)
        kept = self.without(*stated, *ceased)
        files = kept.files | dict.fromkeys(stated.keys() & in_file, file)
        return self.model_validate(kept.model_dump() | stated | {"files": files})

    def without(self, *names: str) -> Self:
        """With these settings back at their defaults."""
        values: dict[str, Any] = self.model_dump(exclude={*names})
        values["files"] = {name: file for name, file in self.files.items() if name not in names}
        return self.model_validate(values)

    def in_zone(self, name: str, *, since: int | None) -> Self:
        """`since` is when the zone changes, or None if no time has been read in the old one."""
        former, changed = self.time_zone or "UTC", self.model_copy(update={"time_zone": name})
        if name == former or since is None:
            return changed
        zones = tuple(dict.fromkeys((*self.former_zones, former)))
        return changed.model_copy(update={"former_zones": zones, "rezoned_at": since})


def stated_zone() -> str | None:
    """The name in TZ, unless that only points at the machine's own zone."""
    name = os.environ.get("TZ", "").removeprefix(":").rpartition("zoneinfo/")[2]
    return name if name not in ("", "/etc/localtime") and zone_named(name) else None


def machine_zone() -> str:
    from tzlocal import get_localzone_name  # needed once in a database's life

    with suppress(ZoneInfoNotFoundError):
        return get_localzone_name() or "UTC"
    return "UTC"


@cache
def zone_named(name: str) -> tzinfo:
    """A zone by its IANA name, or by a POSIX rule such as `PST8PDT`."""
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    from dateutil.tz import tzstr

    with suppress(ValueError):
        if any(map(str.isdigit, name)):
            return tzstr(name, posix_offset=True)
    raise SettingsError(f"TZ is {name!r}, which is no time zone. Write one like Europe/Berlin.")
