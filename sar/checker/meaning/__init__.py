"""Step four: clauses become typed claims."""
