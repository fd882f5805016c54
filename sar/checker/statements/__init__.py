"""Sentences that carry their claims as data, and are proved without reading their English."""
