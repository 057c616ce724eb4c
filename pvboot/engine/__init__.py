"""Runs replicates."""
