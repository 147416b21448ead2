"""Circuit-MLLM's latent steps for the latest answer, as heat maps on the picture.

A server gives out no hidden states, so they are worked out in this process, and only when someone looks.
"""

import io
from importlib.util import find_spec

import cv2
import numpy as np
from PIL import Image, ImageDraw

from ..agent import Conversation
from ..agent.memory import Upload
from ..agent.second_opinion import STEP, picture_of
from ..serving.errors import ModelFailed
from ..serving.model import Mllm
from ..tools.errors import WiresightError
from ..tools.markup import tag_font

_SIDE, _GAP = 600, 8
_HEAT = np.array([230, 97, 0])


def question_to_trace(conversation: Conversation) -> str | None:
    """What the model was asked in the latest turn, if that was about the picture on show."""
    answer = conversation.exchanges[-1].answer
    asked = (
        step.arguments["question"] for step in answer.steps if step.tool == STEP and "picture" not in step.arguments
    )
    return next(asked, None) if conversation.picture and find_spec("transformers") else None


def _tinted(grey: np.ndarray, heat: np.ndarray, number: int) -> Image.Image:
    strength = 0.7 * cv2.resize(heat.astype(np.float32), grey.shape[::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)
    filtered = grey[..., None] * (1 - strength[..., None] * (1 - _HEAT / 255))
    panel = Image.fromarray(filtered.astype(np.uint8))
    ImageDraw.Draw(panel).text((8, 4), f"Step {number}", "black", tag_font(22), stroke_width=3, stroke_fill="white")
    return panel


def heat_maps_png(upload: Upload, question: str) -> bytes:
    """Two steps to a row, on one scale. The stronger the colour, the more a step's state is like that patch."""
    picture = picture_of(upload)
    try:
        maps = Mllm.from_settings().in_process().latent_maps(picture, question)
    except ModelFailed as failure:
        raise WiresightError(f"Circuit-MLLM {failure}.") from failure
    if not len(maps):
        raise WiresightError("This model takes no latent steps.")
    width, height = (max(1, round(side * _SIDE / max(picture.size))) for side in picture.size)
    grey = np.asarray(picture.convert("L").resize((width, height)))
    grey = 255 - grey if grey.mean() < 100 else grey  # a tint would not show on a dark theme
    sheet = Image.new("RGB", (2 * width + _GAP, (len(maps) + 1) // 2 * (height + _GAP) - _GAP), "grey")
    for at, heat in enumerate((maps.clip(0) / max(maps.max(), 1e-6)) ** 2):
        sheet.paste(_tinted(grey, heat, at + 1), (at % 2 * (width + _GAP), at // 2 * (height + _GAP)))
    sheet.save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()
