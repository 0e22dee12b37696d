"""What a user waits for: each feature through Python, the command and HTTP, small and large."""
