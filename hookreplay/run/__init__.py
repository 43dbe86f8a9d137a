"""Steps become results: one side on some events, in one world."""
