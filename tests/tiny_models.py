"""Tiny random models of the real architectures, with a tokenizer of single bytes."""

import torch
import transformers as hub
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

QWEN_TOKENS = ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]
QWEN_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% for c in m.content %}"
    "{{ '<|vision_start|><|image_pad|><|vision_end|>' if c.type == 'image' else c.text }}{% endfor %}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def save_qwen(folder):
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({letter: n for n, letter in enumerate(letters)}, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer = hub.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<|im_end|>", pad_token="<|im_end|>")
    tokenizer.add_tokens(QWEN_TOKENS, special_tokens=True)
    _, stop, first, last, image, video = tokenizer.convert_tokens_to_ids(QWEN_TOKENS)
    text = {
        "vocab_size": len(tokenizer), "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2,
        "num_attention_heads": 2, "num_key_value_heads": 1, "bos_token_id": None, "eos_token_id": stop,
        "rope_parameters": {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 6, 6]},
        "initializer_range": 0.2,
    }  # fmt: skip
    vision = {"depth": 1, "hidden_size": 64, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 64}
    config = hub.Qwen2_5_VLConfig(
        text_config=text, vision_config=vision | {"fullatt_block_indexes": [0]}, image_token_id=image,
        video_token_id=video, vision_start_token_id=first, vision_end_token_id=last, tie_word_embeddings=True,
    )  # fmt: skip
    torch.manual_seed(0)
    hub.Qwen2_5_VLForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.chat_template = QWEN_TEMPLATE
    tokenizer.save_pretrained(folder)
    hub.Qwen2VLImageProcessorPil(min_pixels=56 * 56, max_pixels=28 * 28 * 24).save_pretrained(folder)
    return str(folder)


def save_dino(folder):
    torch.manual_seed(0)
    config = hub.Dinov2Config(hidden_size=16, num_hidden_layers=1, num_attention_heads=2, patch_size=14)
    hub.Dinov2Model(config).save_pretrained(folder)
    return str(folder)
