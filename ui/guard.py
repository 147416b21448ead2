"""Tell visitors apart, and close those of Gradio's doors that open files or addresses by name."""

import json
import re
from collections.abc import Mapping

from gradio_client.utils import is_file_obj
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..tools.errors import WiresightError
from ..tools.loading import MAX_FILE_MB
from .chats import new_id, owner_of
from .uploads import MAX_FILE_BYTES, Inbox

COOKIE = "wiresight-visitor"
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; each visit renews it
_MOST_BODY = MAX_FILE_BYTES * 4 // 3 + 10_000  # a program sends its file as base64
_BY_NAME = re.compile(r"/gradio_api/(?:file[=/]|proxy=|deep_link)(.*)", re.DOTALL)


def visitor_of(user: str | None, cookies: Mapping[str, str]) -> str:
    """A browser under one login. So a class can share a login, and people with their own can share a computer."""
    if not cookies.get(COOKIE):
        raise WiresightError("The chat needs a cookie to keep your chats apart from others'. Allow it, and reload.")
    return owner_of("browser", user, cookies[COOKIE])


def _is_a_visit(request: Request) -> bool:
    """Gradio strips the cookie from another page's requests, and a new one would lose the visitor's chats."""
    return "origin" not in request.headers and request.headers.get("sec-fetch-mode", "navigate") == "navigate"


def _with_cookie(request: Request, send: Send) -> Send:
    setter = Response()
    setter.set_cookie(COOKIE, request.cookies.get(COOKIE) or new_id(), _COOKIE_SECONDS, httponly=True)

    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).append("set-cookie", setter.headers["set-cookie"])
        await send(message)

    return send_with_cookie


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


class Guard:
    def __init__(self, app: ASGIApp, inbox: Inbox) -> None:
        self._app, self._inbox = app, inbox

    def _check_object(self, named: dict[str, str]) -> None:
        if is_file_obj(named) and not self._inbox.holds(named["path"]):
            raise ValueError("A file must be uploaded, not named by its path or address.")

    async def _checked_body(self, request: Request) -> bytes:
        """Gradio would read or fetch any {"path": ...} in any argument, even inside another such object."""
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MOST_BODY:
                raise ValueError(f"That file is over the limit of {MAX_FILE_MB} MB.")
        json.loads(body or "null", object_hook=self._check_object)
        return bytes(body)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            request, path = Request(scope, receive), scope["path"].removeprefix(scope.get("root_path", ""))
            if (named := _BY_NAME.search(path)) and not self._inbox.holds(named[1]):
                app = Response(status_code=404)
            elif request.method == "POST" and path.rstrip("/") not in ("/gradio_api/upload", "/login"):
                try:
                    receive = _replaying(await self._checked_body(request), receive)
                except (ValueError, RecursionError) as error:
                    app = JSONResponse({"error": str(error)}, 400)
            elif path == "/" and _is_a_visit(request):
                send = _with_cookie(request, send)
        await app(scope, receive, send)
