"""From the spans that describe changes to Edits."""

from ...tools import topology
from ...tools.circuit import GROUND, KINDS, Circuit, Part
from ...tools.edits import Edit
from ..abilities.query import across
from ..frames import Frame, Span
from ..targets import Target, Unclear
from .amounts import amount, amount_in, factor
from .mentions import Linker
from .symbols import Ends, ends_of
from .vocabulary import respelt, take_kinds, words_in

CHANGES = tuple("set value factor becomes name remove short flip open close add across inline join split".split())
_BY_UNIT = {"Ω": "resistor", "F": "capacitor", "H": "inductor", "V": "voltage_source", "A": "current_source"}
_NEW = "value", "factor", "becomes", "name"


def _kind_in(text: str, present: str = "") -> str | None:
    """None where it names no kind, or several, as "a transistor" does."""
    sorts = take_kinds(list(map(respelt, words_in(text))))[0]
    kinds = set.intersection(*(set(sort.kinds) for sort in sorts)) if sorts else set()
    kinds = kinds or {kind for sort in sorts[:1] for kind in sort.kinds}
    kinds = (
        kinds if len(kinds) < 2 else {k for k in kinds if k == present} or {k for k in kinds if k[1:] == present[1:]}
    )
    return kinds.pop() if len(kinds) == 1 else "voltage_source" if sorts and sorts[0].noun == "source" else None


def settable(linker: Linker, target: Target) -> Target:
    """A rail that a source feeds is set through that source."""
    circuit = linker.circuit
    feeders = topology.between(circuit, target.net, GROUND) if target.net else []
    sources = [name for name in feeders if topology.is_source(circuit.by_name[name])]
    return Target(sources[0]) if len(sources) == 1 and circuit.by_name[sources[0]].nets[0] == target.net else target


def _setting(linker: Linker, target: Target, spans: list[Span]) -> list[Edit]:
    target, said, edits = settable(linker, target), Frame((), spans=tuple(spans)), []
    name, nets = target.part or "", (target.net,) if target.net else ()
    unit = KINDS[linker.circuit.part(name).kind].unit if name else "V"
    for text in said.texts("becomes"):
        if not (kind := _kind_in(text, linker.circuit.part(name).kind)):
            raise Unclear(f"Which kind is “{text}”? What should {target} be?")
        edits, unit = [Edit(action="retype", part=name, text=kind)], KINDS[kind].unit
    for text in said.texts("value") + [text for text in said.texts("becomes") if amount_in(text)]:
        edits.append(Edit(action="set", part=name, nets=nets, value=amount(text, unit)))
    if texts := said.texts("factor"):
        edits.append(Edit(action="scale", part=name, nets=nets, value=factor(" ".join(texts))))
    edits += [Edit(action="rename", part=name, text=text.split()[-1]) for text in said.texts("name")]
    if not edits:
        raise Unclear(f"What should {target} be?")
    return edits


def _settings(linker: Linker, frame: Frame, wanted: list[Target]) -> list[Edit]:
    spans = [span for span in frame.spans if span.role in ("set", *_NEW)]
    places = [at for at, span in enumerate(spans) if span.role == "set"]
    news = [at for at, span in enumerate(spans) if span.role != "set"]
    if not places and spans:  # a bare reply to "I need the value of R2"
        targets = wanted or [
            target for target in linker.focus[:1] if target.is_whole_part and frame.intents != ("edit",)
        ]
        if not targets or (len(news) != len(targets) and len(targets) > 1):
            raise Unclear("Which part is that for?")
        groups = [spans] if len(targets) == 1 else [[span] for span in spans]
        return [edit for pair in zip(targets, groups, strict=True) for edit in _setting(linker, *pair)]
    if len(news) == len(places):
        groups = [[spans[at]] for at in news]
    elif len(places) == 1 or len(news) == 1 or all(spans[at].role == "factor" for at in news) and len(news) == 2:
        groups = [[spans[at] for at in news]] * len(places)
    else:
        owner = {at: min(places, key=lambda place: abs(at - place - 0.1 * (spans[at].role == "value"))) for at in news}
        groups = [[spans[at] for at in news if owner[at] == place] for place in places]
    pairs = (
        (target, group) for at, group in zip(places, groups, strict=True) for target in linker.find(spans[at].text)
    )
    return [edit for target, group in pairs for edit in _setting(linker, target, group)]


def _only_net(circuit: Circuit, target: Target) -> str:
    if len(nets := target.nets(circuit)) > 1:
        raise Unclear(f"Which end of {target} do you mean? Name its pin or its net.")
    return nets[0]


def _addition(linker: Linker, frame: Frame, text: str) -> Edit:
    circuit, written = linker.circuit, amount_in(text) or next(filter(None, map(amount_in, frame.texts("value"))), None)
    kind = _kind_in(text) or (written and _BY_UNIT.get(written.unit or ("Ω" if written.value >= 1 else "F")))
    if not kind or (written and written.unit not in ("", KINDS[kind].unit)):
        raise Unclear(f"What kind of part is “{text}”?")
    value = written.value if written else None
    if inline := frame.texts("inline"):
        return Edit(action="insert", part=linker.one(inline[0]).whole(circuit).name, text=kind, value=value)
    ends = [target for span in frame.texts("join", "across") for target in linker.find(span, True)]
    nets = ends[0].nets(circuit) if len(ends) == 1 and ends[0].is_whole_part else [_only_net(circuit, t) for t in ends]
    nets = nets + [GROUND] * (len(nets) == 1)
    if len(nets) != 2:
        raise Unclear("Between which two nets does it go?")
    return Edit(action="add", text=kind, value=value, nets=tuple(nets))


def _doubted_join(circuit: Circuit, joins: bool) -> Edit:
    """ "Those wires" are the ones that a doubt was raised about."""
    doubts = [
        d for d in circuit.doubts if d.sides and (len({circuit.net_of(side[0]) for side in d.sides}) > 1) == joins
    ]
    if len(doubts) != 1:
        example = "join node a and node b" if joins else "R1 is not connected to R2"
        raise Unclear(f"Which wires do you mean? Name what they lead to, as in “{example}”.")
    sides = doubts[0].sides
    return (
        Edit(action="join", nets=tuple(circuit.net_of(s[0]) or "" for s in sides))
        if joins
        else Edit(action="detach", pins=sides[1])
    )


def _parting(circuit: Circuit, first: Target, second: Target) -> Edit:
    first, second = (first, second) if first.part else (second, first)
    shared = [net for net in first.nets(circuit) if net in second.nets(circuit)]
    if len(shared) != 1 or not first.part:
        raise Unclear(
            f"{first} and {second} share {len(shared) or 'no'} net{'s' * bool(shared)}. Which pin should come off?"
        )
    pins = tuple(pin for pin in circuit.nets[shared[0]] if pin.part == first.part and first.pin in (None, pin.name))
    for sides in (doubt.sides for doubt in circuit.doubts):
        for mine, theirs in (sides, sides[::-1]) if sides else ():
            if set(pins) <= set(mine) and (second.net or second.part in {pin.part for pin in theirs}):
                return Edit(action="detach", pins=mine)
    return Edit(action="detach", pins=pins)


def _rewiring(linker: Linker, texts: list[str], joins: bool) -> Edit:
    circuit = linker.circuit
    if len(texts) == 1 and not any(map(linker.names_a_part, words_in(texts[0]))) and " and " not in texts[0]:
        return _doubted_join(circuit, joins)
    ends = [target for text in texts for target in linker.find(text, True)]
    if len(ends) != 2:
        raise Unclear("Which two things do you mean?")
    return (
        Edit(action="join", nets=tuple(_only_net(circuit, end) for end in ends)) if joins else _parting(circuit, *ends)
    )


def switches_in(linker: Linker, span: Span, wanted: list[Target]) -> list[Target]:
    return (
        wanted[:1]
        if wanted and span.text.lower() in ("it", "open", "closed", "opens", "closes")
        else linker.find(span.text)
    )


def edits_in(linker: Linker, frame: Frame, wanted: list[Target]) -> list[Edit]:
    circuit, added = linker.circuit, frame.texts("add")
    edits = _settings(linker, frame, wanted) if frame.texts("set") or not added else []
    for span in frame.spans:
        if span.role in ("remove", "short", "flip", "open", "close"):
            targets = switches_in(linker, span, wanted)
            if span.role == "short" and not targets[0].is_whole_part:
                edits.append(Edit(action="join", nets=(*(_only_net(circuit, t) for t in targets), GROUND)[:2]))
                continue
            for part in (target.whole(circuit) for target in targets):
                action = (
                    span.role
                    if "switch" in part.kind
                    else {"open": "remove", "close": "short"}.get(span.role, span.role)
                )
                edits.append(Edit.model_validate({"action": action, "part": part.name}))
    if len(added) > 1:
        raise Unclear("Please add one part at a time.")
    if added:
        return [*edits, _addition(linker, frame, added[0])]
    if frame.texts("across", "inline"):
        raise Unclear("What should be added there?")
    return edits + [
        _rewiring(linker, texts, role == "join") for role in ("join", "split") if (texts := frame.texts(role))
    ]


def _sign(part: Part, ends: Ends | None) -> int:
    """-1 where a symbol counts the part's state against the way that a `charge` edit does."""
    if ends and ends.source:
        return 1 if ends.source.pin == part.pin_order[0] else -1
    return -1 if ends and ends.to and ends.of.net == across(part)[1] else 1


def starting_states(linker: Linker, frame: Frame) -> list[Edit]:
    """Each `initial` goes to its `charged` part, or else to the only part that can hold it."""
    circuit, edits, named = linker.circuit, [], frame.texts("charged")
    for place, text in enumerate(frame.texts("initial")):
        written, said = amount_in(text), named[place] if place < len(named) else ""
        families = {"V": ("capacitor",), "A": ("inductor",)}.get(
            written.unit if written else "", ("capacitor", "inductor")
        )
        able = [part for part in circuit.parts if part.family in families]
        if written and not written.value:
            edits += [Edit(action="charge", part=part.name, value=0) for part in able if part.parameters.get("ic")]
            continue  # everything else starts empty unless told otherwise
        ends = ends_of(linker, said, "current" if said[:1] in "iI" else "voltage") if said else None
        if len(able) > 1 and ends and not ends.of.part:
            able = [part for part in able if set(part.nets) == {ends.of.net, ends.to.net if ends.to else GROUND}]
        elif len(able) > 1 and said:
            able = [target.whole(circuit) for target in ([ends.of] if ends else linker.find(said))]
        if not able or (len(able) > 1 and not said):
            raise Unclear(f"Which part starts at {text}?")
        edits += [Edit(action="charge", part=p.name, value=_sign(p, ends) * amount(text)) for p in able]
    return edits
