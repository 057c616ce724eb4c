"""The table, and how it is read, counted and written."""
