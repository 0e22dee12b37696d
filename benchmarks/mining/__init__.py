"""How often mining is wrong, how much it finds, and how fast it is."""
