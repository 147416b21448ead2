"""The latent targets: the backbone's visual tokens fused with the experts' features (equations 2 and 3).

The fusion is learnt, so the alignment loss alone would make every target the same vector. Three things stop that.
The batch's mean is taken off the targets, targets that lie along one line cost more than their alignment gains, and
the fused features must still give back what went into them.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from .logic_mask import pooled


def _standard(features: Tensor) -> Tensor:
    """A picture's (N, C) features, with no mean and of unit size, so that no expert outweighs another."""
    centred = features.float() - features.float().mean(0)
    return centred / (centred.square().mean().sqrt() + 1e-6)


class Fusion(nn.Module):
    def __init__(self, width: int, channels: Mapping[str, int]) -> None:
        super().__init__()
        self.experts, total = list(channels), sum(channels.values())
        self.project = nn.Linear(total, width, bias=False) if total else None
        self.fuse = nn.Linear(width * (2 if total else 1), width, bias=False)
        self.recover = nn.Linear(width, width + total, bias=False)
        with torch.no_grad():  # starting near the backbone's own tokens lets latent states be shown on the picture
            self.fuse.weight[:, :width] = torch.eye(width)
            self.recover.weight[:width] = torch.eye(width)

    def forward(self, tokens: Tensor, expertise: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """One picture's (N, d) fused features, and the loss for what they fail to keep."""
        device = self.fuse.weight.device
        own, *others = (_standard(x.to(device)) for x in (tokens, *(expertise[name] for name in self.experts)))
        fused = self.fuse(torch.cat([own, self.project(torch.cat(others, 1))], 1) if self.project else own)
        return fused.float(), functional.mse_loss(self.recover(fused).float(), torch.cat([own, *others], 1))


def latent_targets(sequences: Sequence[Tensor], size: int) -> Tensor:
    """From each question's ordered (V, d) features to (questions, size, d)."""
    targets = torch.stack([pooled(sequence, size) for sequence in sequences])
    return targets - targets.mean((0, 1))


def sameness(targets: Tensor) -> Tensor:
    """Of (T, d) targets: 1 where all lie along one line, and about 1 / n where they spread over n directions."""
    directions = functional.normalize(targets, dim=1)
    return (directions @ directions.T).float().square().mean()
