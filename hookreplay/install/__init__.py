"""Adding the recorder to an agent's settings, and taking it out again."""
