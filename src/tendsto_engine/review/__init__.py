"""Coaches' review of unusual days."""
