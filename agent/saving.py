"""A saved conversation's folder: one SQLite file, with LangGraph's checkpoints and the shelf, and the pictures."""

import secrets
import shutil
import sqlite3
from pathlib import Path

from ..tools.circuit import Circuit
from ..tools.errors import UnreadableInput
from .memory import Held, Shelf, Upload

FORMAT = 1
DATABASE = "chat.sqlite"


def open_database(folder: Path) -> sqlite3.Connection:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = sqlite3.connect(folder / DATABASE, check_same_thread=False)
    try:
        [found] = database.execute("PRAGMA user_version").fetchone()
        if not found:
            shelf = "CREATE TABLE IF NOT EXISTS shelf (place INTEGER PRIMARY KEY, picture TEXT, circuit TEXT)"
            database.executescript(f"PRAGMA journal_mode=WAL; {shelf}; PRAGMA user_version={FORMAT}")
    except sqlite3.DatabaseError as error:
        database.close()
        raise UnreadableInput(f"This saved chat cannot be opened: {error}.") from error
    if found > FORMAT:
        database.close()
        raise UnreadableInput("This chat was saved by a later release; upgrade Wiresight to open it.")
    return database


class SavedShelf(Shelf):
    """It stores paths relative to the folder, so that the folder can be moved."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        super().__init__()
        self.folder, self._database = folder, database

    def __getitem__(self, place: int) -> Upload:
        picture, circuit = self._database.execute(
            "SELECT picture, circuit FROM shelf WHERE place=?", [place]
        ).fetchone()
        return Upload(Circuit.model_validate_json(circuit), picture and self.folder / picture)

    def put(self, upload: Upload) -> Held:
        circuit = upload.circuit.changed(source=Path(upload.circuit.source).name)  # a visitor sees no server's path
        row = upload.picture and upload.picture.relative_to(self.folder).as_posix(), circuit.model_dump_json()
        with self._database:
            added = self._database.execute("INSERT INTO shelf (picture, circuit) VALUES (?, ?)", row)
        return Held(place=added.lastrowid or 0)

    def keep(self, picture: Path) -> Path:
        if picture.is_relative_to(self.folder):
            return picture.relative_to(self.folder)
        kept = Path("pictures", secrets.token_hex(8), picture.name)
        (self.folder / kept).parent.mkdir(parents=True)
        shutil.copyfile(picture, self.folder / kept)
        return kept
