"""Payload folders, journals, import and export: bytes in, events out."""
