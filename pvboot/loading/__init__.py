"""Finding plugins, and lifting plain functions to their contracts."""
