"""Step two: rewrite rules join tokens into phrases."""
