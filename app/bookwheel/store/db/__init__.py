"""Connections, the schema, and what every worker must notice."""
