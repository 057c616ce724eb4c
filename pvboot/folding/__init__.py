"""The machinery behind `pvboot.metrics`: compiling a metric, and folding its terms over each form of batch."""
