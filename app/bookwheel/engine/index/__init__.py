"""The catalog and the loan figures, as arrays."""
