"""Where attachments wait to be sent.

Gradio would keep each under its content's hash, so that everyone who attached the same worksheet shared one file and
one address. Here each upload has a folder with a random name, which goes once its message is answered.
"""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gradio.route_utils import upload_fn
from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from ..tools.loading import MAX_FILE_MB
from .chats import new_id

MAX_FILE_BYTES = MAX_FILE_MB * 2**20  # Gradio words its limit in these units; the reader refuses the little between
_UNSENT_SECONDS = 3600
_OURS = "upload-"  # --data may name a folder that has an inbox already


class Inbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.sweep()

    def holds(self, path: str) -> bool:
        parts = Path(path).parts
        return parts[:-3] == self.folder.parts and ".." not in parts

    def scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix=_OURS, dir=self.folder)

    def discard(self, files: Iterable[Path]) -> None:
        for file in files:
            if self.holds(str(file)):
                shutil.rmtree(file.parents[1], ignore_errors=True)

    def sweep(self) -> None:
        for upload in self.folder.glob(f"{_OURS}*"):
            with suppress(FileNotFoundError):  # sent meanwhile
                if upload.stat().st_mtime < time.time() - _UNSENT_SECONDS:
                    shutil.rmtree(upload, ignore_errors=True)

    async def receive(self, request: Request) -> Response:
        if not await request.app.is_authenticated(request):
            return PlainTextResponse("Log in first.", 401)
        self.sweep()
        folder = self.folder / f"{_OURS}{new_id()}"
        try:
            return JSONResponse((await upload_fn(request, str(folder), MAX_FILE_BYTES, None))[0])
        except MultiPartException as error:
            shutil.rmtree(folder, ignore_errors=True)
            if "maximum allowed size" in error.message:
                return PlainTextResponse(f"That file is over the limit of {MAX_FILE_MB} MB.", 413)
            return PlainTextResponse(error.message, 400)
