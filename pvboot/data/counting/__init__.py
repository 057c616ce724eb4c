"""Making a table of counts from texts or genomes."""
