"""The arrays that pages are made from: the catalog, the loan figures and the models."""
