"""Load a model: one of our adapters on its base, or a whole checkpoint in the authors' format.

An adapter is a folder with PEFT's two files, `latent_config.json`, and the latent tokens' rows of the input and
output embeddings in `latent_rows.safetensors`.
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from transformers import AutoModelForImageTextToText, AutoProcessor

from .attention import attention_for
from .backbone import ARCHITECTURES, Backbone
from .errors import ModelFailed
from .formats import LATENT_TOKENS, LONGEST_SIDE, Latents
from .model import LATENT_CONFIG

LATENT_ROWS = "latent_rows.safetensors"


class Qwen2_5_VLProcessor(transformers.Qwen2_5_VLProcessor):
    """Without its video processor, which needs torchvision. The name is saved with it, and so is kept."""

    def __init__(self, image_processor: Any = None, tokenizer: Any = None, chat_template: Any = None, **_: Any) -> None:
        self.image_token, self.image_token_id = "<|image_pad|>", tokenizer.convert_tokens_to_ids("<|image_pad|>")
        transformers.ProcessorMixin.__init__(self, image_processor, tokenizer, chat_template=chat_template)


def load_whole(name: str, dtype: torch.dtype) -> Backbone:
    """From a folder, or from Hugging Face with a progress bar."""
    try:
        model = AutoModelForImageTextToText.from_pretrained(name, dtype=dtype, attn_implementation=attention_for(dtype))
        is_qwen = model.config.model_type == "qwen2_5_vl"
        processor = (Qwen2_5_VLProcessor if is_qwen else AutoProcessor).from_pretrained(name, backend="pil")
    except (OSError, ValueError) as error:
        raise ModelFailed(f"could not be loaded from {name} ({str(error).splitlines()[0]})") from error
    if model.config.model_type not in ARCHITECTURES:
        raise ModelFailed(f"runs on {', '.join(ARCHITECTURES)}, and {name} is {model.config.model_type}")
    if hasattr(tiler := processor.image_processor, "do_image_splitting"):  # the latent targets lie on one grid
        tiler.do_image_splitting, tiler.size = False, type(tiler.size)(longest_edge=LONGEST_SIDE)
    return Backbone(model.eval(), processor)


def with_latent_tokens(backbone: Backbone, size: int) -> Backbone:
    if not size:
        return backbone
    model, tokenizer = backbone.model, backbone.processor.tokenizer
    tokenizer.add_tokens(list(LATENT_TOKENS), special_tokens=True)
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    if (head := model.get_output_embeddings()).weight is model.get_input_embeddings().weight:
        head.weight = torch.nn.Parameter(head.weight.clone())  # the new rows of the two are learnt apart
        model.config.tie_word_embeddings = model.config.text_config.tie_word_embeddings = False
    model.config.update(asdict(Latents(size, *tokenizer.convert_tokens_to_ids(list(LATENT_TOKENS)))))
    return Backbone(model, backbone.processor)


@torch.no_grad()
def load(name: str, dtype: torch.dtype = torch.float32, base: str = "") -> Backbone:
    """An adapter is merged into its base, which `base` may name in place of the one that it was trained on."""
    folder = Path(name)
    if not (folder / LATENT_CONFIG).exists():
        return load_whole(name, dtype)
    from peft import PeftModel  # slow to import

    config = json.loads((folder / LATENT_CONFIG).read_text(encoding="utf-8"))
    backbone = with_latent_tokens(load_whole(base or config["base"], dtype), config["latent_size"])
    model = PeftModel.from_pretrained(backbone.model, folder).merge_and_unload()  # pyright: ignore[reportCallIssue]
    if backbone.latents:
        rows, first = load_file(folder / LATENT_ROWS), backbone.latents.latent_start_id
        for side, layer in (("input", model.get_input_embeddings()), ("output", model.get_output_embeddings())):
            layer.weight[first : first + len(LATENT_TOKENS)] = rows[side]
    return Backbone(model.eval(), backbone.processor)


def save_whole(backbone: Backbone, folder: Path) -> None:
    """In the authors' format."""
    backbone.model.save_pretrained(folder)
    backbone.processor.save_pretrained(folder)
    backbone.processor.image_processor.save_pretrained(folder)  # vLLM makes Qwen's video processor from this file
