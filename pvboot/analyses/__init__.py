"""Each analysis joins the engine to a result."""
