"""Tree shapes, clade matching and Newick."""
