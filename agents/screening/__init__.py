"""Screening customers and their payments against the watchlists."""
