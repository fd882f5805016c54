"""The monitoring model: it learns reported frauds against ordinary traffic, and raises alerts of its own."""
