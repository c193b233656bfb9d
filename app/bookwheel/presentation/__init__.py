"""What a page says: cards and headings, in the reader's language."""
