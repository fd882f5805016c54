"""Working memory that spills to a nameless file, so that a file of any length is read in the same space."""

import sqlite3
from functools import cached_property

KEYS_IN_MEMORY = 1_000_000
CACHE_KILOBYTES = 32_000


class Scratch:
    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect("", check_same_thread=False)  # Threads take turns with a reading.
        database.executescript(
            f"""PRAGMA journal_mode = OFF; PRAGMA cache_size = -{CACHE_KILOBYTES};
            CREATE TABLE seen (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID"""
        )
        return database

    def count(self, key: str) -> int:
        """How many times this key has now been counted."""
        if len(self._counts) < KEYS_IN_MEMORY or key in self._counts:
            times = self._counts[key] = self._counts.get(key, 0) + 1
            return times
        if self._database.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", [key]).rowcount:
            return 1
        self._database.execute("UPDATE seen SET times = times + 1 WHERE key = ?", [key])
        return self._database.execute("SELECT times FROM seen WHERE key = ?", [key]).fetchone()[0]
