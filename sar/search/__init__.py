"""Searching guidance, the notes on closed cases and, for those who may see them, reports."""
