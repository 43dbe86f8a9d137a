"""Building a corpus from what people already have."""
