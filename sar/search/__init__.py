"""Searching guidance and the notes on closed cases. No text of a report is ever indexed."""
