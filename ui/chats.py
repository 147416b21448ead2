"""Everyone's saved chats: a folder for each owner, and in it one for each chat."""

import hashlib
import json
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import Lock

from ..agent import Conversation
from ..tools.errors import WiresightError
from .figures import Figures

MOST_TURNS, MOST_WAITING = 500, 8
_MOST_OPEN = 48
_TITLE = "title.txt"


class NoSuchChat(WiresightError):
    def __init__(self) -> None:
        super().__init__("There is no such chat.")


@dataclass(frozen=True)
class Listed:
    id: str
    title: str
    used: datetime


class Chat:
    def __init__(self, folder: Path) -> None:
        self.id, self.conversation, self.figures = folder.name, Conversation(folder=folder), Figures()

    @property
    def title(self) -> str:
        circuit, said = self.conversation.circuit, (exchange.message for exchange in self.conversation.exchanges)
        return (circuit.source if circuit else next(filter(None, said), "Empty chat"))[:60]


def new_id() -> str:
    return secrets.token_hex(16)


def owner_of(*identity: str | None) -> str:
    """Hashed, so that a look at the folders gives away no cookie."""
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


class Chats:
    """A chat serves one request at a time, and no chat waits for another. The latest used stay open."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._guard = folder, Lock()
        self._idle: dict[Path, Chat] = {}
        self._locks: dict[Path, Lock] = {}
        self._waiting = Counter[Path]()

    def listed(self, owner: str) -> list[Listed]:
        """The latest used first."""
        found = []
        for title in (self._folder / owner).glob(f"*/{_TITLE}"):
            with suppress(FileNotFoundError):  # deleted from another tab just now
                used = datetime.fromtimestamp(title.stat().st_mtime)
                found.append(Listed(title.parent.name, title.read_text("utf-8", "replace"), used))
        return sorted(found, key=lambda chat: chat.used, reverse=True)

    @contextmanager
    def _alone_with(self, owner: str, chat_id: str) -> Iterator[tuple[Path, Chat | None]]:
        """The chat's folder, and the chat if it is open already."""
        if not re.fullmatch("[0-9a-f]{32}", chat_id):
            raise NoSuchChat
        folder = self._folder / owner / chat_id
        with self._guard:
            if self._waiting[folder] >= MOST_WAITING:
                raise WiresightError(f"This chat has {MOST_WAITING} requests waiting. Send that again in a moment.")
            self._waiting[folder] += 1
            lock = self._locks.setdefault(folder, Lock())
        try:
            with lock:
                with self._guard:
                    chat = self._idle.pop(folder, None)
                yield folder, chat
        finally:
            with self._guard:
                self._waiting[folder] -= 1
                if not self._waiting[folder]:
                    del self._waiting[folder], self._locks[folder]

    def _put_back(self, folder: Path, chat: Chat) -> None:
        with self._guard:
            self._idle[folder] = chat
            oldest = self._idle.pop(next(iter(self._idle))) if len(self._idle) > _MOST_OPEN else None
        if oldest:
            oldest.conversation.close()

    @contextmanager
    def opened(self, owner: str, chat_id: str, create: bool = False) -> Iterator[Chat]:
        with self._alone_with(owner, chat_id) as (folder, chat):
            title = folder / _TITLE
            if chat and (chat.conversation.is_stale or not title.exists()):
                chat = chat.conversation.close()
            if create:
                folder.mkdir(parents=True, exist_ok=True)
            elif not title.exists():
                raise NoSuchChat
            title.touch()
            chat = chat or Chat(folder)
            try:
                yield chat
            finally:
                self._put_back(folder, chat)

    @contextmanager
    def turn(self, owner: str, chat_id: str, create: bool = False) -> Iterator[Chat]:
        """Opened for one more turn."""
        with self.opened(owner, chat_id, create) as chat:
            if len(chat.conversation.exchanges) >= MOST_TURNS:
                raise WiresightError(f"This chat is at the limit of {MOST_TURNS} turns. Start a new one.")
            yield chat
            (self._folder / owner / chat_id / _TITLE).write_text(chat.title, "utf-8", "replace")

    def delete(self, owner: str, chat_id: str) -> None:
        with self._alone_with(owner, chat_id) as (folder, chat):
            if chat:
                chat.conversation.close()
            if not folder.exists():
                raise NoSuchChat
            shutil.rmtree(folder)
