"""From a download to its files, and from a file to rows of text."""
