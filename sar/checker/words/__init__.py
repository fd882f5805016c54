"""Step one: text becomes tokens."""
