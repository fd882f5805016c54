"""Keeping identifiers out of prompts."""
