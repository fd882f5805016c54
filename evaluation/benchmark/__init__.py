"""Timing the real product, in a throw-away home on loopback, through the interfaces that its users call."""
