"""The training loop that every recipe shares: seeded, resumable, on a CPU or a GPU.

Matrices are updated by Muon, which reaches a given loss in far fewer steps than Adam. The rate is flat until
the last DECAY_SHARE of the run, so a run can be lengthened or cut short by resuming it with other `steps`.
"""

import copy
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..serving.arithmetic import DEVICE, HAS_BFLOAT
from ..tools.parser.arrays import Array

DECAY_SHARE = 0.45
_SAVE_EVERY = 100


def fast_arithmetic() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT)


def rate_at(step: int, steps: int) -> float:
    """As a share of the peak."""
    return min((step + 1) / 40, 1, 0.02 + (steps - step) / (DECAY_SHARE * steps))


class Muon(torch.optim.Optimizer):
    """torch.optim.Muon takes no convolutions, and works in bfloat16, which many CPUs lack."""

    def __init__(self, parameters: list[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        group = self.param_groups[0]
        for weight in group["params"]:
            velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
            update = weight.grad.lerp(velocity.lerp_(weight.grad, 0.1), 0.9).flatten(1)
            tall = update.shape[0] > update.shape[1]
            x = update.T if tall else update
            x = x / (x.norm() + 1e-7)
            with fast_arithmetic():
                for _ in range(5):  # Newton-Schulz: push every singular value towards 1
                    gram = x @ x.T
                    x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_((x.T if tall else x).reshape(weight.shape), alpha=group["lr"])


def _from_scratch(network: nn.Module) -> list[torch.optim.Optimizer]:
    hidden = {n for n, p in network.named_parameters() if p.ndim > 1 and not n.startswith(("stem", "head"))}
    return [
        Muon([p for n, p in network.named_parameters() if n in hidden], 0.02, 0.03),
        torch.optim.AdamW([p for n, p in network.named_parameters() if n not in hidden], 3e-3, (0.9, 0.99)),
    ]


@dataclass(frozen=True)
class Recipe:
    network: nn.Module
    batch: Callable[[Random], Sequence[Array]]
    """The network's input, then whatever `losses` needs."""
    losses: Callable[..., dict[str, Tensor]]
    """Takes the network's output, then the rest of the batch."""
    optimisers: Callable[[nn.Module], list[torch.optim.Optimizer]] = _from_scratch


def train(recipe: Recipe, steps: int, checkpoint: Path, seed: int, pace: float = 1) -> nn.Module:
    """Return the network with its weights averaged over the last steps. `pace` scales the learning rate."""
    torch.set_flush_denormal(True)
    network = recipe.network.to(DEVICE, memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
    average = copy.deepcopy(network)
    optimisers = recipe.optimisers(network)
    peak_rates = [optimiser.param_groups[0]["lr"] for optimiser in optimisers]
    stateful = [network, average, *optimisers]
    done = 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, map_location=DEVICE)
        for holder, state in zip(stateful, states, strict=True):
            holder.load_state_dict(state)
    recent: dict[str, float] = defaultdict(float)
    progress = tqdm(range(done, steps), checkpoint.stem, initial=done, total=steps, mininterval=5)
    for step in progress:
        torch.manual_seed(seed * 10**7 + step)  # for dropout
        picture, *targets = (torch.from_numpy(a).to(DEVICE) for a in recipe.batch(Random(f"{seed} {step}")))
        with fast_arithmetic():
            given = network(picture)
        losses = recipe.losses(given.float() if isinstance(given, Tensor) else [g.float() for g in given], *targets)
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        for optimiser, peak in zip(optimisers, peak_rates, strict=True):
            optimiser.param_groups[0]["lr"] = peak * rate_at(step, steps) * pace
            optimiser.step()
            optimiser.zero_grad()
        for mean, latest in zip(average.state_dict().values(), network.state_dict().values(), strict=True):
            if mean.is_floating_point():
                mean.lerp_(latest, max(0.003, 10 / (step + 10)))
        for name, loss in losses.items():
            recent[name] += (loss.item() - recent[name]) * max(0.02, 1 / (step - done + 1))
        progress.set_postfix(recent, refresh=False)
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
            torch.save([step + 1, *(holder.state_dict() for holder in stateful)], checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
    return average.cpu().eval()
