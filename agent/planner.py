"""The built-in planner: from a linked question to tool calls.

A reading fits only if it explains every word and every mention. Otherwise the planner asks back, so that
"the current through R1 at 1 kHz" is never answered as "the current through R1".
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ..tools.circuit import Circuit
from ..tools.circuit.values import Quantity
from .mentions import Mention, Token, Unclear
from .targets import Target
from .toolbox import Call, Upload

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
_COUNT = "many number count #"
_DC = "dc operating point steady state quiescent bias value much at magnitude under conditions"
_SENTENCE_BREAK = re.compile(
    r"(?<=[?;!])\s*|(?<=\.)\s+|\n+|,?\s+and\s+(?=(?:what|how|which|is|are|does)\b\s)", re.IGNORECASE
)
HELP = (
    "I can count and identify parts, say what is connected, in series or in parallel, check the wiring, compare two"
    " circuits, give the netlist, and work out DC voltages, currents and power."
)


class OutOfScope(Exception):
    """Nothing in the question is something that the tools do."""


@dataclass(frozen=True)
class Question:
    tokens: list[Token]
    circuit: Circuit

    @property
    def words(self) -> list[str]:
        return [token for token in self.tokens if isinstance(token, str)]

    def mentions(self, sort: str) -> list[Mention]:
        return [token for token in self.tokens if isinstance(token, Mention) and token.sort == sort]

    @property
    def targets(self) -> list[Target]:
        return [mention.target for mention in self.mentions("target")]

    @property
    def parts(self) -> list[str]:
        """Empty unless every target is a whole part."""
        return [t.part or "" for t in self.targets] if all(t.is_whole_part for t in self.targets) else []

    @property
    def kinds(self) -> frozenset[str] | None:
        return next((mention.kinds for mention in self.mentions("kind")), None)

    def has(self, words: str) -> bool:
        return not set(words.split()).isdisjoint(self.words)

    def shaped(self, targets: int, most_kinds: int = 0) -> bool:
        return len(self.targets) == targets and len(self.mentions("kind")) <= most_kinds

    @property
    def yes_or_no(self) -> bool:
        return self.tokens[0] in ("is", "are", "does", "do") or self.has("whether")

    @property
    def give(self) -> str:
        return "count" if self.has(_COUNT) else "any" if self.yes_or_no else "names"


Reading = Callable[[Question], list[Call] | None]
_READINGS: list[tuple[frozenset[str], frozenset[str], Reading]] = []


def _reading(cues: str, also: str = "") -> Callable[[Reading], Reading]:
    """A reading is tried where a cue is present (if it has any), and no word is outside cues, `also` and filler."""

    def register(reading: Reading) -> Reading:
        _READINGS.append((frozenset(cues.split()), frozenset(f"{cues} {also}".split()) | _FILLER, reading))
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
    "voltage voltages potential volts v",
    f"{_DC} {_PLACE} across over drop dropped between difference from relative respect wrt",
)
def _voltage(q: Question) -> list[Call] | None:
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


@_reading("region mode", f"{_DC} operation operate operates biased")
def _region(q: Question) -> list[Call] | None:
    return [Call("region", {"part": q.parts[0]})] if q.shaped(1) and q.parts else None


@_reading("path route", f"{_PLACE} from between shortest")
def _path(q: Question) -> list[Call] | None:
    return [Call("find_path", {"first": q.targets[0], "second": q.targets[1], "give": q.give})] if q.shaped(2) else None


@_reading("between", f"{_PARTS} {_PLACE} {_JOINED} sits sit lies lie directly")
def _between(q: Question) -> list[Call] | None:
    if not q.shaped(2, 1) or q.yes_or_no:
        return None
    return [Call("between", {"first": q.targets[0], "second": q.targets[1], "kinds": q.kinds})]


@_reading(
    f"{_JOINED} on at same grounded",
    f"{_PARTS} {_PLACE} {_COUNT} directly straight"
    " together each other all else up off list name whether common electrically between",
)
def _connections(q: Question) -> list[Call] | None:
    targets = q.targets + [Target(net="0")] * q.has("grounded")
    if q.has("same") and not q.has("node net") or q.has("between") and not q.yes_or_no:
        return None
    if len(targets) == 2 and not q.kinds and not q.has(f"what which {_COUNT} {_PARTS}"):
        return [Call("connected", {"first": targets[0], "second": targets[1]})]
    asks_for_nets = any(
        a in ("which", "what", "many") and b in _PLACE.split() for a, b in zip(q.tokens, q.tokens[1:], strict=False)
    )
    asks_for_parts = q.has(f"what which whats list name {_COUNT} {_PARTS} neighbours neighbors") or q.kinds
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


@_reading(_COUNT, "node nodes nets branches loops meshes independent total")
def _count_structure(q: Question) -> list[Call] | None:
    asked = [
        w
        for w, words in (("node", "node nodes nets"), ("branch", "branches"), ("loop", "loops meshes"))
        if q.has(words)
    ]
    return [Call("count_structure", {"what": what}) for what in asked] if q.shaped(0) else None


@_reading("", f"{_PARTS} {_COUNT} total all altogether any list name contain contains present overall")
def _find_parts(q: Question) -> list[Call] | None:
    asks_what_it_is = q.tokens[0] in ("what", "how") and q.has("a an work does do") and not q.has(_COUNT)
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
    return (
        [
            Call(
                "compare",
                {"asks_same": not (q.yes_or_no and q.has("differ different differences difference changed"))},
            )
        ]
        if q.shaped(0)
        else None
    )


@_reading(
    "check wrong errors mistakes problems faults dangling floating shorted unconnected",
    "anything any wiring rule rules pins pin",
)
def _check(q: Question) -> list[Call] | None:
    return [Call("check_rules")] if q.shaped(0) else None


@_reading("netlist spice", "export write as generate make convert")
def _netlist(q: Question) -> list[Call] | None:
    return [Call("netlist")] if q.shaped(0) and not q.yes_or_no else None


@_reading("do does purpose function block blocks type kind", "recognise recognize")
def _blocks(q: Question) -> list[Call] | None:
    return [Call("find_blocks")] if q.shaped(0) and q.has("what which") and not q.has("you i we") else None


@_reading("describe summary summarise summarize read see overview")
def _describe(q: Question) -> list[Call] | None:
    return [Call("describe")] if q.shaped(0) else None


def _settings(q: Question, wanted: list[Target]) -> list[Call] | None:
    """ "R2 is 47k and C1 = 1u", or a bare "47k" where one value was asked for."""
    mentions = [token for token in q.tokens if isinstance(token, Mention)]
    if (
        not set(q.words) <= set("set make change the value of to is = and it should be no actually node net".split())
        or q.yes_or_no
    ):
        return None
    if len(mentions) == len(wanted) == 1 and mentions[0].sort == "value":
        mentions.insert(0, Mention("target", wanted[0]))
    if [mention.sort for mention in mentions] != ["target", "value"] * (len(mentions) // 2):
        return None
    pairs: list[tuple[Target, Quantity]] = [
        (t.target, v.quantity) for t, v in zip(mentions[::2], mentions[1::2], strict=True)
    ]
    return [Call("set_value", {"target": target, "quantity": quantity}) for target, quantity in pairs]


def _follow_up(q: Question, last: list[Token]) -> Question:
    """ "and R3?" is the last question about another part."""
    fresh = [token for token in q.tokens if isinstance(token, Mention)]
    if (
        len(fresh) != 1
        or not q.has("and about")
        or not set(q.words) <= set("ok so now and what how about for the through across at in".split())
    ):
        return q
    slots = [at for at, token in enumerate(last) if isinstance(token, Mention) and token.sort == fresh[0].sort]
    if len(slots) != 1 or not set(q.words) & {"through", "across", "at"} <= set(last):
        raise Unclear("What would you like to know about it? Please ask the question in full.")
    return Question([fresh[0] if at == slots[0] else token for at, token in enumerate(last)], q.circuit)


def _calls(q: Question) -> list[Call]:
    words = set(q.words)
    cued = [(vocabulary, reading) for cues, vocabulary, reading in _READINGS if not cues or cues & words]
    for vocabulary, reading in cued:
        if words <= vocabulary and not q.mentions("value") and (calls := reading(q)):
            return calls
    if len(words) == len(set(q.tokens)) and len(cued) == sum(not cues for cues, _, _ in _READINGS):
        raise OutOfScope(f"That is not something I can work out. {HELP}")
    unexplained = min(([w for w in q.words if w not in vocabulary] for vocabulary, _ in cued), key=len)
    trouble = (
        f"I do not know what to make of “{' '.join(unexplained[:6])}” here"
        if unexplained
        else "I am not sure what you are asking"
    )
    raise Unclear(f"{trouble}. Could you put it another way? {HELP}")


def plan(message: str, upload: Upload, last: list[Token], wanted: list[Target]) -> tuple[list[Call], list[Token]]:
    """The calls for a message, and the question to remember for follow-ups. Raises Unclear or OutOfScope."""
    calls = []
    for sentence in filter(str.strip, _SENTENCE_BREAK.split(message)):
        earlier = [token.target for token in last if isinstance(token, Mention) and token.sort == "target"]
        focus = wanted[0] if len(wanted) == 1 else earlier[0] if len(earlier) == 1 else None
        question = Question(upload.linker.link(sentence, focus), upload.circuit)
        if set(question.tokens) <= {"hi", "hello", "hey", "thanks", "please", "ok"}:
            continue
        settings = None if sentence.endswith("?") else _settings(question, wanted)
        question = _follow_up(question, last) if not settings else question
        calls += settings or _calls(question)
        last = last if settings else question.tokens
    if not calls:
        raise OutOfScope(HELP)
    return calls, last
