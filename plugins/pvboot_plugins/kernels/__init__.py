"""The compiled loops behind the built-in plugins."""
