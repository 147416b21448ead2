# pyright: reportMissingImports=false
"""Feed a request's last hidden state back as the embedding of its next latent pad.

The scheduler cuts chunks so that a pad only ever comes first in one. The state that the pad needs is then the last of
the request's previous chunk, whether that was a decoding step, part of a prompt, or a replay after preemption.
These hooks are private to vLLM's second model runner, which is why its version is pinned.
"""

from typing import Any

import torch
from vllm.platforms import current_platform
from vllm.v1.core.sched.scheduler import Scheduler
from vllm.v1.worker.gpu.sample.logits_processor.interface import LogitsProcessor

if current_platform.is_cpu():
    from vllm.v1.worker.cpu_worker import CPUWorker as PlatformWorker
else:
    from vllm.v1.worker.gpu_worker import Worker as PlatformWorker


def _setting(vllm_config: Any, name: str) -> int:
    """A model with no latent tokens gets -1, which matches no token."""
    return getattr(vllm_config.model_config.hf_config, name, -1)


class PadsFirst(Scheduler):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.need_mamba_block_aligned_split:
            raise ValueError("Latent feedback does not serve models with Mamba layers.")
        self.need_mamba_block_aligned_split = True  # the one hook that lets a chunk be shortened
        self._pad, cache = _setting(self.vllm_config, "latent_token_id"), self.kv_cache_manager
        self._cached_blocks, cache.get_computed_blocks = cache.get_computed_blocks, self._usable_blocks

    def _usable_blocks(self, request: Any, *arguments: Any, **options: Any) -> tuple[Any, int, int]:
        """The prefix cache holds no states, so a hit that stops right before a pad is of no use."""
        hit = self._cached_blocks(request, *arguments, **options)
        stops_at_a_pad = hit[1] and request.all_token_ids[hit[1]] == self._pad
        return (self.kv_cache_manager.empty_kv_cache_blocks, 0, 0) if stops_at_a_pad else hit

    def _mamba_block_aligned_split(self, request: Any, count: int, cached: int = 0, fetched: int = 0) -> int:
        first = request.num_computed_tokens + cached + fetched
        later = request.all_token_ids[first + 1 : first + count]
        return 1 + later.index(self._pad) if self._pad in later else count


def _feed_back(runner: Any, pad: int) -> None:
    if not runner.uses_inputs_embeds:
        raise ValueError("Latent feedback needs a run that takes pictures; do not limit them to 0.")
    inputs = runner.model_state
    embed, sample = inputs.prepare_inputs_embeds, runner.sample
    latest = torch.zeros(runner.max_num_reqs, inputs.inputs_embeds_size, dtype=runner.dtype, device=runner.device)

    def embed_with_states(pictures: Any, batch: Any, requests: Any) -> torch.Tensor:
        embeddings, firsts = embed(pictures, batch, requests), batch.query_start_loc[: batch.num_reqs].long()
        is_pad = (batch.input_ids[firsts] == pad)[:, None]
        embeddings[firsts] = torch.where(is_pad, latest[batch.idx_mapping.long()], embeddings[firsts])
        return embeddings

    def keep_and_sample(states: torch.Tensor, batch: Any, *arguments: Any, **options: Any) -> Any:
        latest[batch.idx_mapping.long()] = states[batch.logits_indices]
        return sample(states, batch, *arguments, **options)

    inputs.prepare_inputs_embeds, runner.sample = embed_with_states, keep_and_sample


class Worker(PlatformWorker):
    def load_model(self, *arguments: Any, **options: Any) -> None:
        super().load_model(*arguments, **options)
        _feed_back(self.model_runner, _setting(self.vllm_config, "latent_token_id"))


class LatentBlocks(LogitsProcessor):
    """A block's start is followed by k pads and its end, and those two come nowhere else."""

    def __init__(self, vllm_config: Any, requests: Any) -> None:
        names = "latent_size", "latent_start_id", "latent_token_id", "latent_end_id"
        self._size, self._start, self._pad, self._end = (_setting(vllm_config, name) for name in names)
        self._requests = requests

    def add_request(self, req_idx: int, sampling_params: Any) -> bool:
        return self._size > 0

    def apply(self, logits: torch.Tensor, ctx: Any) -> torch.Tensor:
        if self._size <= 0:
            return logits
        places = (ctx.pos[:, None] - torch.arange(self._size, device=logits.device)).clamp(min=0)
        recent = self._requests.all_token_ids.gpu[ctx.expanded_idx_mapping.long()[:, None], places.long()]
        in_block = (ctx.input_ids == self._start) | (ctx.input_ids == self._pad)
        is_full = (recent == self._pad).all(1)
        logits.masked_fill_(in_block[:, None], -torch.inf)
        logits[:, self._pad] = torch.where(in_block & ~is_full, 0.0, -torch.inf)
        logits[:, self._end] = torch.where(in_block & is_full, 0.0, -torch.inf)
        return logits
