"""What a fresh world holds, and where each thing comes from."""
