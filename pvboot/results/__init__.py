"""What analyses return, and how it is stored. Nothing here needs numba or the engine."""
