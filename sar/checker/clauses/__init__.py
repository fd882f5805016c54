"""From phrases to clauses, and from each clause to its claims."""
