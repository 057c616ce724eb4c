"""What every layer needs: arrays, option checks, limits and files."""
