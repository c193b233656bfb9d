"""The library systems that a sync can read. None knows of our database."""
