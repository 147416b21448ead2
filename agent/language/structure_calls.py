"""The calls for questions about parts and wiring."""

from collections.abc import Callable

from ...tools.circuit import GROUND
from ..abilities.query import Query
from ..targets import Sort, Target, Unclear
from ..toolbox import Call
from .slots import Slots
from .vocabulary import FILLERS, NET_NOUNS, PINS, words_in

_PLAIN = {"describe": "describe", "check": "check_rules", "netlist": "netlist", "compare": "compare"}
_COUNTED = {"nodes": "node", "loops": "loop", "branches": "branch"}


def _connected(read: Slots, _: str) -> list[Call]:
    mine = read.targets("of", "from", nets_first=True)
    shared = [word for text in read.texts("to") for word in words_in(text) if word.lower() not in FILLERS | NET_NOUNS]
    if len(shared) == 1 and shared[0] in PINS and len(mine) > 1 and all(target.is_whole_part for target in mine):
        pins = [Target(t.part, shared[0]) for t in mine if shared[0] in t.whole(read.linker.circuit).pins]
        if len(pins) == len(mine):  # "do they share a source?"
            return [Call("connected", {"targets": pins})]
    theirs = read.targets("to", nets_first=True)
    if [target.is_whole_part for target in mine + theirs] == [True, False, False] and len(mine) == 2:
        mine, theirs = mine[:1], mine[1:] + theirs  # a part between two nets
    if read.frame.texts("kind") and len(mine + theirs) == 1:
        return [Call("neighbours", {"of": (mine + theirs)[0], "sort": read.sort, "give": "any"})]
    if len(mine) == 1 < len(theirs) or len(theirs) == 1 < len(mine) and theirs[0].is_whole_part:
        hub, others = sorted((mine, theirs), key=len)
        return [Call("connected", {"targets": hub + others, "each_to_first": True})]
    return [Call("connected", {"targets": mine + theirs})]


def _neighbours(read: Slots, _: str) -> list[Call]:
    targets, asked = read.targets("of", "to", nets_first=True), {"sort": read.sort, "give": read.give}
    if len(targets) == 2 and read.frame.texts("to") and targets[1].is_whole_part:  # "R1's end at R2"
        raise Unclear(f"Do you want what is between {targets[0]} and {targets[1]}, or what is connected to each?")
    return [Call("neighbours", asked | {"of": target, "others": "negated" in read.flags}) for target in targets]


def _between(read: Slots, intent: str) -> list[Call]:
    asked = read.pair() | {"give": read.give}
    return [Call("between", asked | {"sort": read.sort}) if intent == "between" else Call("find_path", asked)]


def _arranged(read: Slots, intent: str) -> list[Call]:
    parts = [target for target in read.targets("of", "to") if target.part]  # "both go to ground" is a remark
    how = "either" if intent == "arrangement" else intent
    return [Call("arranged", {"how": how, "of": parts, "sort": read.sort, "give": read.give})]


def _counted(read: Slots, intent: str) -> list[Call]:
    if any(target.net != GROUND for target in read.targets("of", "to", nets_first=True)):
        raise Unclear(f"I count the {intent} of the whole circuit only. Is that what you want?")
    with_ground = "no_ground" not in read.flags and not read.texts("except")
    return [Call("count_structure", {"what": _COUNTED[intent], "with_ground": with_ground})]


def _parts(read: Slots, intent: str) -> list[Call]:
    if read.frame.texts("of"):
        return _neighbours(read, intent)
    bounds, sort = {role: read.number(role) for role in ("equal", "above", "below")}, read.sort
    if "negated" in read.flags and read.give != "any" and sort.kinds and not any(bounds.values()):
        sort = Sort(without=(*sort.kinds, *sort.without), noun="other part")
    return [Call("find_parts", {"sort": sort, "give": read.give} | bounds)]


def _of_each(read: Slots, intent: str) -> list[Call]:
    return [Call("list_nets" if intent == "nets" else "find_blocks", {"of": t}) for t in read.targets("of") or [None]]


def _about_a_part(read: Slots, intent: str) -> list[Call]:
    if intent == "value" and read.pick:
        return [Call("rank", {"pick": read.pick, "sort": read.sort, "among": read.targets("of")})]
    kinds = read.texts("kind")
    if intent == "name" and kinds and len(texts := read.texts("of", "equal")) == 1:
        targets = read.linker.find(f"{texts[0]} {kinds[0]}")
    else:
        targets = read.targets("of") or [target for text in kinds for target in read.linker.find(text)]
    if intent == "value":
        read.texts("above", "below")
        return [
            Call("value_of", {"of": target})
            if target.part or target.net in read.linker.circuit.rails
            else Call("measure", {"query": Query(quantity="voltage", of=target)})
            for target in targets
        ]
    if intent == "name" and len(targets) > 1 == len(read.texts("of")):
        others = read.linker.circuit.by_name.keys() - {target.part for target in targets}
        return [Call("find_parts", {"sort": Sort(without=tuple(sorted(others)))})]
    said = words_in(" ".join(read.texts("of")))
    if intent == "name" and len(said) > 4 and any(t.is_whole_part and t.part in said for t in targets):
        raise Unclear("I am not sure which part you are describing. Could you put it another way?")
    return [Call("identify", {"of": t, "give": "kind" if intent == "identify" else "name"}) for t in targets]


def _parameter(read: Slots, _: str) -> list[Call]:
    targets = read.targets("of") or read.linker.find("the transistor")
    return [Call("parameter_of", {"of": target, "name": text}) for target in targets for text in read.texts("kind")]


_MAKERS: dict[str, Callable[[Slots, str], list[Call]]] = {
    intent: maker
    for maker, intents in {
        _connected: "connected", _neighbours: "neighbours", _between: "between path", _parts: "parts",
        _arranged: "series parallel arrangement", _counted: " ".join(_COUNTED), _of_each: "nets purpose",
        _about_a_part: "identify name value", _parameter: "parameter",
    }.items()
    for intent in intents.split()
}  # fmt: skip


def structure_calls(read: Slots, intent: str) -> list[Call]:
    if intent not in (*_MAKERS, *_PLAIN):
        raise Unclear("I am not sure what you are asking. Could you put it another way?")
    return _MAKERS[intent](read, intent) if intent in _MAKERS else [Call(_PLAIN[intent])]
