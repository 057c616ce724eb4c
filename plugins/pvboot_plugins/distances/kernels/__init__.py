"""The compiled parts of the distances."""
