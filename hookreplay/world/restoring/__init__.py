"""How a world takes on the state of an event, and where it cannot."""
