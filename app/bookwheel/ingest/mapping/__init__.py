"""Which column or MARC field holds which of our fields, in each library system."""
