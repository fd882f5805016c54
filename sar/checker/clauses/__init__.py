"""Step three: phrases are grouped into clauses, each about one set of rows."""
