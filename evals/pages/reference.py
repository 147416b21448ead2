"""Which pins a drawing joins, from its geometry: a wire joins whatever one of its ends lies on."""

import numpy as np
from networkx.utils import UnionFind

from .drawing import Drawing


def nets_of(drawing: Drawing) -> list[list[tuple[int, str]]]:
    """Each net as (symbol number, pin) pairs. Grounds are one net; labels join nothing."""
    if not drawing.wires:
        return []
    starts, ends = (np.vstack([wire[part] for wire in drawing.wires]) for part in (slice(-1), slice(1, None)))
    owners = np.repeat(np.arange(len(drawing.wires)), [len(wire) - 1 for wire in drawing.wires])
    pins = {(n, pin): at for n, (_, shape) in enumerate(drawing.symbols) for pin, at in shape.pins.items()}
    wire_ends = [(number, wire[end]) for number, wire in enumerate(drawing.wires) for end in (0, -1)]
    joined, steps = UnionFind(), ends - starts
    for key, at in [*pins.items(), *wire_ends]:
        share = (((at - starts) * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-12)).clip(0, 1)
        joined.union(key, *owners[np.hypot(*(starts + share[:, None] * steps - at).T) < 0.06].tolist())
    for number, (kind, shape) in enumerate(drawing.symbols):
        if kind == "ground":
            joined.union("ground", (number, "port"))
        if "through" in shape.pins:
            joined.union((number, "through"), (number, "gate" if "gate" in shape.pins else "base"))
    nets = ([key for key in pins if key in group] for group in joined.to_sets())
    return [net for net in nets if net]
