"""Pure functions of arrays: the fit, and what follows from it."""
