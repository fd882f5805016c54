"""Turns the files that banks have into ledger rows. `importer.import_paths` is the way in."""
