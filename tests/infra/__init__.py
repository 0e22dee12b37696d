"""A package, so that its modules share one API server and one set of pods."""
