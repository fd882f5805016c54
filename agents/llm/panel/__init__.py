"""The model's part in a case."""
