"""Sanctions lists and the institution's own: loading them, matching names against them, and clearing false hits."""
