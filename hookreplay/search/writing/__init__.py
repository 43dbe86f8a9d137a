"""Making up the events that a search tries."""
