"""The compiled parts of the resamplers."""
