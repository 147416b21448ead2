"""What a drawing shows, from its geometry: a wire joins whatever one of its ends lies on."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

import numpy as np
from networkx.utils import UnionFind

from ...tools.circuit import GROUND, KINDS, Circuit, Part
from ...tools.circuit.names import is_ground, plain, unused
from ...tools.parser.arrays import Array
from ...tools.parser.grammar import meanings
from .drawing import Caption, Drawing
from .lettering import transcript
from .page import Page


def _joined(drawing: Drawing, labels: list[tuple[str, Array]]) -> UnionFind:
    """Wire numbers, (symbol number, pin) pairs, "ground" and the labels."""
    joined = UnionFind()
    if not drawing.wires:
        return joined
    starts, ends = (np.vstack([wire[part] for wire in drawing.wires]) for part in (slice(-1), slice(1, None)))
    owners = np.repeat(np.arange(len(drawing.wires)), [len(wire) - 1 for wire in drawing.wires])
    pins = [((n, pin), at) for n, (_, shape) in enumerate(drawing.symbols) for pin, at in shape.pins.items()]
    wire_ends = [(number, wire[end]) for number, wire in enumerate(drawing.wires) for end in (0, -1)]
    steps = ends - starts
    for key, at in [*pins, *wire_ends, *labels]:
        share = (((at - starts) * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-12)).clip(0, 1)
        joined.union(key, *owners[np.hypot(*(starts + share[:, None] * steps - at).T) < 0.06].tolist())
    for number, (kind, shape) in enumerate(drawing.symbols):
        if kind == "ground":
            joined.union("ground", (number, "port"))
        if "through" in shape.pins:
            joined.union((number, "through"), (number, "gate" if "gate" in shape.pins else "base"))
    return joined


def nets_of(drawing: Drawing) -> list[list[tuple[int, str]]]:
    """Each net as (symbol number, pin) pairs. Grounds are one net; labels join nothing."""
    pins = [(n, pin) for n, (_, shape) in enumerate(drawing.symbols) for pin in shape.pins]
    nets = ([key for key in pins if key in group] for group in _joined(drawing, []).to_sets())
    return [net for net in nets if net]


def _parts(drawing: Drawing, page: Page, written: list[Caption], net_of: Callable[[Hashable], str]) -> Iterator[Part]:
    taken: set[str] = set()
    for number, (kind, shape) in enumerate(drawing.symbols):
        if kind == "ground":
            continue
        lines = [line for caption in written if caption.symbol == number for line in caption.lines]
        lines += [label[0] for label in shape.labels if kind != "ic"]
        meant = [m for line in lines for m in meanings(transcript(line), kind)[:1]]
        label, value = (next((m for m in meant if getattr(m, key)), None) for key in ("name", "text"))
        name = label and label.name
        name = name if name and plain(name) not in taken else unused(f"{name or KINDS[kind].prefix}#", taken)
        taken.add(plain(name))
        left, top, right, bottom = map(round, page.symbols[number].box)
        yield Part(
            name=name,
            label=label and label.name,
            kind=kind,
            value=value and value.value,
            text=value and value.text,
            pins={pin: net_of((number, pin)) for pin in (*KINDS[kind].pins, *shape.pins) if pin != "through"},
            box=(left, top, right, bottom),
        )


def circuit_of(drawing: Drawing, page: Page, written: list[Caption], on_page: Callable[[Array], Array]) -> Circuit:
    """As a reader would take the page: only the `written` captions name parts, and equal labels join their nets."""
    labels = [(plain(transcript(c.lines[0])), c.terminal) for c in written if c.terminal is not None]
    joined = _joined(drawing, [("ground" if is_ground(name) else name, at) for name, at in labels])
    names = {joined[name]: name for name, _ in labels} | {joined["ground"]: GROUND}

    def net_of(key: Hashable) -> str:
        return names.setdefault(joined[key], f"#{len(names)}")

    parts, wires = tuple(_parts(drawing, page, written, net_of)), defaultdict(list)
    for number, wire in enumerate(drawing.wires):
        wires[net_of(number)].append(on_page(wire).round().astype(int).tolist())
    return Circuit(parts=parts, wires=wires)
