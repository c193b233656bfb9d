"""The routes for catalogs, patrons and operators."""
