"""Static pictures. Nothing here is imported until something is drawn."""
