"""Bookwheel's schema migrations.

The release before keeps serving during and after a migration. So one may only add tables, and
columns that are nullable or have a constant default; it must take well under a second, since it
locks readers out; and what a release stops using is dropped by the next.
"""

REVISIONS = ("0001", "0002", "0003", "0004", "0005", "0006")
"""Oldest first. Listed here so that checking a database does not have to load Alembic."""
