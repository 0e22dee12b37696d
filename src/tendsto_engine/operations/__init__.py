"""Keeping an installation in order: daily upkeep, status and backups."""
