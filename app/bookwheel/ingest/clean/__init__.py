"""Raw values become titles, copies and loans, without touching the database."""
