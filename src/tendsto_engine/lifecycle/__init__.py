"""The models' lifecycle: those in use, their challengers, and the watch for drift."""
