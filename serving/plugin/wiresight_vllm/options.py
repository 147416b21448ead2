"""The options of `vllm serve` that latent feedback needs, and those that would break it without an error."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

NEEDED = {
    "scheduler_cls": "wiresight_vllm.feedback.PadsFirst",
    "worker_cls": "wiresight_vllm.feedback.Worker",
    "logits_processors": ["wiresight_vllm.feedback:LatentBlocks"],
    "async_scheduling": False,
    "enforce_eager": True,
    "enable_chunked_prefill": True,
}
_OWN = "latent feedback uses that hook itself"
_UNSEEN = "a pad's input is the state just before it, and"
_REFUSED: dict[str, tuple[Callable[[Any], object], str]] = {
    "scheduler_cls": (bool, _OWN),
    "worker_cls": (lambda name: name not in (None, "auto"), _OWN),
    "logits_processors": (bool, _OWN),
    "async_scheduling": (bool, f"{_UNSEEN} the scheduler would run ahead of the tokens"),
    "enable_chunked_prefill": (lambda on: on is False, "every pad must start a chunk"),
    "speculative_config": (bool, f"{_UNSEEN} a draft has none"),
    "spec_method": (bool, f"{_UNSEEN} a draft has none"),
    "spec_model": (bool, f"{_UNSEEN} a draft has none"),
    "pipeline_parallel_size": (lambda size: size > 1, f"{_UNSEEN} the first stage never sees it"),
    "prefill_context_parallel_size": (lambda size: size > 1, f"{_UNSEEN} another rank may hold it"),
    "kv_transfer_config": (bool, f"{_UNSEEN} it does not travel with the cache"),
    "kv_offloading_size": (bool, f"{_UNSEEN} it does not travel with the cache"),
    "language_model_only": (bool, "states are fed back as input embeddings, which a text-only run skips"),
}


def objections(given: Namespace) -> Iterator[str]:
    for name, (breaks, reason) in _REFUSED.items():
        if hasattr(given, name) and breaks(getattr(given, name)):
            yield f"--{name.replace('_', '-')} cannot be set so: {reason}."
