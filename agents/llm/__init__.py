"""The optional language model. Everything works without it, and nothing that it says is trusted."""
