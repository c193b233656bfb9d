"""Rows: their types, their titles, the layout of a page and the filling of a row."""
