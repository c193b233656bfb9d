"""All that is held on patrons, and their rights over it."""
