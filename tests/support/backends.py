"""Marks for tests whose outcome cannot depend on the database, or that concern only one."""

import pytest

on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("settings", ["postgres"], indirect=True)
