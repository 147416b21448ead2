"""Group a large set's items by picture, on disk."""

import pickle
import sqlite3
import weakref
from collections.abc import Iterator
from typing import Any


class Spool:
    """Keys come back in the order of their first use, each with its items in theirs."""

    def __init__(self) -> None:
        self._base = sqlite3.connect("", check_same_thread=False)  # with no name, it is a temporary file
        self._base.executescript("CREATE TABLE items (key, item); CREATE INDEX by_key ON items (key)")
        weakref.finalize(self, self._base.close).atexit = False  # a thread may be reading as the program ends

    def add(self, key: str, item: object) -> None:
        self._base.execute("INSERT INTO items VALUES (?, ?)", (key, pickle.dumps(item)))

    def __len__(self) -> int:
        return self._base.execute("SELECT count(DISTINCT key) FROM items").fetchone()[0]

    def __iter__(self) -> Iterator[tuple[str, list[Any]]]:
        for (key,) in self._base.execute("SELECT key FROM items GROUP BY key ORDER BY min(rowid)"):
            rows = self._base.execute("SELECT item FROM items WHERE key = ? ORDER BY rowid", (key,))
            yield key, [pickle.loads(item) for (item,) in rows]
