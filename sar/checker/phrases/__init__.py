"""Patterns that join tokens into phrases. parser.py gives their order."""
