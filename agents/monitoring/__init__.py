"""Raising alerts from the ledger: as rows arrive, in a look-back, and in a backtest, all on the same code."""
