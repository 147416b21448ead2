"""Ask a vision model on an OpenAI-compatible server."""

import base64
import io
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import openai
from PIL import Image

from .errors import ModelFailed
from .formats import as_shown, as_text
from .model import Mllm

RETRIES = 2
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@cache
def _client(url: str, key: str, seconds: float) -> openai.OpenAI:
    # The key is always given, or the client would send OPENAI_API_KEY to whatever server this is.
    direct = openai.DefaultHttpxClient(trust_env=urlsplit(url).hostname not in _LOOPBACK)  # not through a proxy
    return openai.OpenAI(base_url=url, api_key=key or "none", timeout=seconds, max_retries=RETRIES, http_client=direct)


def messages_for(picture: Image.Image, question: str) -> list[Any]:
    as_shown(picture).save(stream := io.BytesIO(), "PNG", compress_level=1)
    address = f"data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"
    return [
        {
            "role": "user",
            "content": [
                {"type": "image_url", "image_url": {"url": address}},
                {"type": "text", "text": as_text(question)},
            ],
        }
    ]


def ask_server(model: Mllm, picture: Image.Image, question: str) -> str:
    messages = messages_for(picture, question)
    try:
        chat = _client(model.url, model.key, model.seconds).chat.completions
        done = chat.create(model=model.name, messages=messages, temperature=0, max_completion_tokens=model.most_tokens)
        return (done.choices[0].message.content or "").strip()
    except openai.APITimeoutError as error:
        raise ModelFailed("took too long") from error
    except openai.APIStatusError as error:
        raise ModelFailed(f"was refused by its server (HTTP {error.status_code})") from error
    except Exception as error:  # a server that is not what it claims can fail the client in any way
        raise ModelFailed("did not answer") from error
