"""The population model: fitting version 1, and what it gives people."""
