"""Reading the files in which watchlists come."""
