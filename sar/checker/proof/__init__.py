"""Step five: claims are tested against the ledger, through evidence queries."""
