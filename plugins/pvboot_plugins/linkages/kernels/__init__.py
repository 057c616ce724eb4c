"""The compiled parts of the linkages."""
