"""Nothing here knows what a hook is."""
