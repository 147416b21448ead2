"""A chat's pictures and downloads. Each is made when asked for, and only for the chat's owner."""

import io
from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from ..tools.circuit import Circuit
from ..tools.circuit.spice_writer import write_netlist
from ..tools.errors import WiresightError
from ..tools.overlay import painted
from .chats import Chats, NoSuchChat
from .guard import visitor_of
from .latent_steps import heat_maps_png, question_to_trace

EXPORTS: dict[str, Callable[[Circuit], str]] = {"spice": write_netlist, "json": Circuit.model_dump_json}
_TEXTS = {"circuit.cir": ("spice", "text/plain"), "circuit.json": ("json", "application/json")}
_HEADERS = {"Cache-Control": "private, no-store", "X-Content-Type-Options": "nosniff"}


def _made(chats: Chats, owner: str, chat_id: str, name: str) -> tuple[str | bytes, str]:
    with chats.opened(owner, chat_id) as chat:
        circuit, figures = chat.conversation.circuit, chat.figures.of(chat.conversation)
        traced = name == "latent-steps.png" and circuit and question_to_trace(chat.conversation)
        uploads = chat.conversation.uploads
    if traced:
        return heat_maps_png(uploads[-1], traced), "image/png"
    if circuit and name in _TEXTS:
        return EXPORTS[_TEXTS[name][0]](circuit), _TEXTS[name][1]
    for number, figure in enumerate(figures, 1):
        if name == f"backdrop-{number}.jpg":
            return figure.layout.backdrop.jpeg, "image/jpeg"
        if name == f"marked-{number}.png":
            painted(figure.layout, figure.parts, figure.nets).save(saved := io.BytesIO(), "PNG")
            return saved.getvalue(), "image/png"
    raise NoSuchChat


async def download(chats: Chats, request: Request) -> Response:
    try:
        owner = visitor_of(await request.app.get_current_user(request), request.cookies)
        content, media_type = await run_in_threadpool(_made, chats, owner, *request.path_params.values())
    except WiresightError as error:
        return PlainTextResponse(str(error), 404, _HEADERS)
    return Response(content, headers=_HEADERS, media_type=media_type)
