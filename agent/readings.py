"""The sorts of question that the built-in planner knows, in the order that it tries them."""

from collections.abc import Callable
from itertools import pairwise

from ..tools.circuit import GROUND
from ..tools.circuit.kinds import FETS
from .mentions import Mention
from .question import COUNT, Question
from .targets import Target
from .toolbox import Call

_FILLER = frozenset(
    """a an the this that these those there here is are be was does do did has have can could would will you i we
    me my us our please pls tell give show find get calculate compute determine work know want need like to of in
    on for it its circuit schematic picture image diagram drawing figure sketch netlist design what whats which
    how ok okay so now hi hello hey thanks just actually exactly currently shown drawn used see and also then
    about with s let lets""".split()
)
_PARTS = "component components part parts element elements device devices"
_JOINED = """connected connect connects connection connections attached attach attaches wired tied tie ties linked
    joined join joins hooked touch touches touching meet meets share shares neighbours neighbors adjacent hang hangs
    hanging go goes"""
_PLACE = "node nodes net nets point terminal terminals pin lead leg rail end side input"
_DC = "dc operating point steady state quiescent bias value much at magnitude under conditions"

Reading = Callable[[Question], list[Call] | None]
READINGS: list[tuple[frozenset[str], frozenset[str], Reading]] = []


def _reading(cues: str, also: str = "") -> Callable[[Reading], Reading]:
    """A reading is tried where a cue is present (if it has any), and no word is outside cues, `also` and filler."""

    def register(reading: Reading) -> Reading:
        READINGS.append((frozenset(cues.split()), frozenset(f"{cues} {also}".split()) | _FILLER, reading))
        return reading

    return register


@_reading("series parallel", f"{_PARTS} {_JOINED} each other together whether")
def _arranged(q: Question) -> list[Call] | None:
    if not q.parts or (q.has("series") and q.has("parallel")) or (len(q.parts) > 1 and q.kinds):
        return None
    return [
        Call(
            "arranged",
            {"how": "series" if q.has("series") else "parallel", "parts": q.parts, "kinds": q.kinds},
        )
    ]


@_reading(
    "voltage voltages potential volts drop v",
    f"{_DC} {_PLACE} across over drop dropped between difference from relative respect wrt all",
)
def _voltage(q: Question) -> list[Call] | None:
    if q.shaped(0) and q.has("voltages") and q.has("node nodes all"):
        return [Call("voltage", {"at": Target(net=net)}) for net in q.circuit.nets if net != GROUND]
    if q.kinds or q.yes_or_no or not q.targets:
        return None
    one_device = len({t.part for t in q.targets}) == 1 and all(t.pin for t in q.targets)
    if (
        len(q.targets) == 2
        and (q.has("between across from to relative wrt difference") or one_device or not q.has("and"))
        and not q.parts
    ):
        return [Call("voltage", {"at": q.targets[0], "reference": q.targets[1]})]
    if q.has("between from relative wrt difference") or (
        q.parts and not q.has("across over drop dropped") and q.has("at")
    ):
        return None
    return [Call("voltage", {"at": target}) for target in q.targets]


@_reading(
    "current currents amps i",
    f"{_DC} {_PLACE} through thru across flow flows flowing going passing passes"
    " draw draws into out from by supplied supply supplies deliver delivers delivered direction way",
)
def _current(q: Question) -> list[Call] | None:
    if (
        q.kinds
        or not q.targets
        or not (q.has("current currents amps") or q.words == ["i"])
        or (q.yes_or_no and not q.has("much"))
    ):
        return None
    parts, nets = [t for t in q.targets if t.part], [t for t in q.targets if not t.part]
    if len(parts) == 1 and len(nets) == 2 and q.has("from") and parts[0].is_whole_part:
        start = next(t for t in q.tokens[q.tokens.index("from") :] if isinstance(t, Mention) and t.target.net)
        if {t.net for t in nets} == set(parts[0].nets(q.circuit)):
            return [Call("current", {"through": parts[0], "start": start.target})]
    several = len(q.targets) > 1 and (nets or q.has("from to into") or not q.has("and"))
    return None if several else [Call("current", {"through": target}) for target in q.targets]


_ABSORBED = "dissipated dissipate dissipates dissipation dissipating absorbed absorb absorbs consumed consume consumes"
_DELIVERED = "delivered deliver delivers delivering supplied supplies supplying generated generates provide provides"


@_reading(f"power watts {_ABSORBED}", f"{_DC} {_DELIVERED} by from heat")
def _power(q: Question) -> list[Call] | None:
    if q.kinds or not q.parts or q.yes_or_no or (len(q.parts) > 1 and not q.has("and")):
        return None
    sense = "absorbed" if q.has(_ABSORBED) else "delivered" if q.has(_DELIVERED) and not q.has("to") else "either"
    return [Call("power", {"part": part, "sense": sense}) for part in q.parts]


_REGIONS = {
    "saturated": "saturation",
    "saturation": "saturation",
    "active": "active",
    "triode": "triode",
    "cutoff": "cutoff",
}


@_reading(f"region mode {' '.join(_REGIONS)}", f"{_DC} operation operate operates biased")
def _region(q: Question) -> list[Call] | None:
    guesses = [_REGIONS[word] for word in q.words if word in _REGIONS]
    if q.kinds or len(guesses) != q.yes_or_no or (guesses and len(q.parts) > 1):
        return None
    if guesses == ["active"] and any(q.circuit.by_name[part].kind in FETS for part in q.parts):
        guesses = ["saturation"]  # a FET's active region
    return [Call("region", {"part": part, "guess": next(iter(guesses), None)}) for part in q.parts]


@_reading("path route", f"{_PLACE} from between shortest")
def _path(q: Question) -> list[Call] | None:
    return [Call("find_path", {"first": q.targets[0], "second": q.targets[1], "give": q.give})] if q.shaped(2) else None


@_reading("node nodes net nets", f"{_JOINED} list name all between")
def _nets(q: Question) -> list[Call] | None:
    asks_for_nets = any(a in ("which", "what") and b in _PLACE.split() for a, b in pairwise(q.tokens))
    if q.shaped(0) and q.has("nodes nets") and (asks_for_nets or q.has("list name what")) and not q.has(_JOINED):
        return [Call("list_nets")]
    return [Call("list_nets", {"of": q.targets[0]})] if q.shaped(1) and asks_for_nets and q.targets[0].part else None


@_reading("between", f"{_PARTS} {_PLACE} {_JOINED} sits sit lies lie directly")
def _between(q: Question) -> list[Call] | None:
    if not q.shaped(2, 1) or q.yes_or_no:
        return None
    return [Call("between", {"first": q.targets[0], "second": q.targets[1], "kinds": q.kinds})]


@_reading(
    f"{_JOINED} on at same grounded",
    f"{_PARTS} {_PLACE} {COUNT} directly straight"
    " together each other all else up off list name whether common electrically between",
)
def _connections(q: Question) -> list[Call] | None:
    targets = q.targets + [Target(net=GROUND)] * q.has("grounded")
    if q.has("same") and not q.has("node net") or q.has("between") and not q.yes_or_no:
        return None
    if len(targets) == 2 and not q.kinds and not q.has(f"what which {COUNT} {_PARTS}"):
        return [Call("connected", {"first": targets[0], "second": targets[1]})]
    asks_for_nets = any(a in ("which", "what", "many") and b in _PLACE.split() for a, b in pairwise(q.tokens))
    asks_for_parts = q.has(f"what which whats list name {COUNT} {_PARTS} neighbours neighbors") or q.kinds
    if (
        len(targets) == 1
        and asks_for_parts
        and len(q.mentions("kind")) < 2
        and not q.yes_or_no
        and not asks_for_nets
        and not q.has("connections")
    ):
        return [Call("neighbours", {"of": targets[0], "kinds": q.kinds, "give": q.give})]
    return None


@_reading(COUNT, "node nodes nets branches loops meshes independent total")
def _count_structure(q: Question) -> list[Call] | None:
    asked = [
        w
        for w, words in (("node", "node nodes nets"), ("branch", "branches"), ("loop", "loops meshes"))
        if q.has(words)
    ]
    return [Call("count_structure", {"what": what}) for what in asked] if q.shaped(0) else None


@_reading("", f"{_PARTS} {COUNT} total all altogether any list name contain contains present overall")
def _find_parts(q: Question) -> list[Call] | None:
    asks_what_it_is = q.tokens[0] in ("what", "how") and q.has("a an work does do") and not q.has(COUNT)
    if q.targets or asks_what_it_is or (q.yes_or_no and not q.has("there any have has contain contains")):
        return None
    wanted = [(m.kinds, m.noun) for m in q.mentions("kind")] or [(None, "part")] * q.has(_PARTS)
    if q.has("need"):
        return None
    return [Call("find_parts", {"kinds": kinds, "noun": noun, "give": q.give}) for kinds, noun in wanted]


_UNITS = {"resistance": "Ω", "capacitance": "F", "inductance": "H"}


@_reading("value values resistance capacitance inductance big large rating model")
def _value(q: Question) -> list[Call] | None:
    unit = next((unit for word, unit in _UNITS.items() if q.has(word)), "")
    if q.kinds or q.yes_or_no or q.has("need would") or (unit and len(q.parts) > 1):
        return None
    return [Call("value_of", {"part": part, "unit": unit}) for part in q.parts]


@_reading("open closed")
def _switch(q: Question) -> list[Call] | None:
    if not (q.shaped(1) and q.parts) or q.yes_or_no:
        return None
    return [Call("set_switch", {"part": q.parts[0], "closed": q.has("closed")})]


@_reading("", f"{_PARTS} type kind sort class identify")
def _identify(q: Question) -> list[Call] | None:
    if not (q.shaped(1, 1) and q.parts) or q.has("for how on with") or (q.has("do does") and not q.yes_or_no):
        return None
    if q.yes_or_no:
        return [Call("identify", {"part": q.parts[0], "kinds": q.kinds})] if q.kinds else None
    return [Call("identify", {"part": q.parts[0]})] if q.has("what whats which type kind identify about") else None


@_reading(
    "match matches same compare differ different differences difference diff changed identical equivalent",
    "two both they them between files circuits as from uploads",
)
def _compare(q: Question) -> list[Call] | None:
    asks_if_different = q.yes_or_no and q.has("differ different differences difference changed")
    return [Call("compare", {"asks_same": not asks_if_different})] if q.shaped(0) else None


@_reading(
    "check wrong errors mistakes problems faults dangling floating shorted shorts unconnected",
    "anything any wiring rule rules pins pin nodes nets parts",
)
def _check(q: Question) -> list[Call] | None:
    return [Call("check_rules")] if q.shaped(0) else None


@_reading("netlist spice", "export write as generate make convert")
def _netlist(q: Question) -> list[Call] | None:
    return [Call("netlist")] if q.shaped(0) and not q.yes_or_no else None


@_reading("do does purpose function block blocks type kind", "recognise recognize")
def _blocks(q: Question) -> list[Call] | None:
    return [Call("find_blocks")] if q.shaped(0) and q.has("what which") and not q.has("you i we") else None


@_reading("describe summary summarise summarize read see overview circuit")
def _describe(q: Question) -> list[Call] | None:
    return [Call("describe")] if q.shaped(0) and not q.yes_or_no and not q.has("how") else None
