"""Raising alerts from imported activity, for an institution that has no monitor upstream."""
