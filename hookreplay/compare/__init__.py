"""Pure: two sides' results become differences, a status and coverage."""
