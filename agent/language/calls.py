"""From a frame to tool calls. A span or flag that the chosen tool would ignore is asked back."""

import re
from collections.abc import Callable
from typing import Any, get_args

from ...tools import topology
from ...tools.circuit import GROUND
from ...tools.circuit.names import plain
from ..abilities.query import Quantity, Query
from ..frames import Frame, Span
from ..targets import Sort, Target, Unclear
from ..toolbox import Call
from . import amounts
from .changes import CHANGES, edits_in, starting_states, switches_in
from .mentions import Linker
from .symbols import Ends, ends_of
from .vocabulary import ALL, words_in

_RESPONSES = "gain phase cutoff bandwidth resonance quality".split()
_PORTS = "resistance thevenin open_voltage norton best_load best_power impedance reactance".split()
_STATISTICS = "when", "rms", "ripple", "mean", "peak", "ac"
_TAKEN_ELSEWHERE = {"aside", "guess", "owner", "restore", *CHANGES}
_NO_PLACE = re.compile(r"[vipzx]|[rvz](th|eq|n|oc|t)|i(sc|n|no)|(the)?rest.*")
_PLAIN = {"describe": "describe", "check": "check_rules", "netlist": "netlist", "compare": "compare"}
_STRUCTURES = {"nodes": "node", "loops": "loop", "branches": "branch"}


class _Reader:
    """Hands out a frame's spans, and remembers which roles were asked for."""

    def __init__(self, linker: Linker, frame: Frame) -> None:
        self.linker, self.frame, self.flags, self.taken = linker, frame, frame.flags, set(_TAKEN_ELSEWHERE)

    def texts(self, *roles: str) -> list[str]:
        self.taken |= set(roles)
        return self.frame.texts(*roles)

    def targets(self, *roles: str, nets_first: bool = False) -> list[Target]:
        found = [target for text in self.texts(*roles) for target in self.linker.find(text, nets_first)]
        return list(dict.fromkeys(found)) or [Target(part.name) for part in self.linker.owners if "of" in roles]

    def one(self, role: str, nets_first: bool = False) -> Target | None:
        found = [self.linker.one(text, nets_first) for text in self.texts(role)]
        if len(set(found)) > 1:
            raise Unclear(f"Do you mean {found[0]} or {found[1]}? Please ask about one at a time.")
        return next(iter(found), None)

    @property
    def seen(self) -> Target | None:
        """ "RL, the load" is one part, and so are capacitors in parallel."""
        texts = self.texts("seen")
        texts = [text for text in texts if plain(text).removeprefix("the") != "load"] or texts
        found, circuit = [t for text in texts for t in self.linker.find(text)], self.linker.circuit
        if len({frozenset(target.nets(circuit)) for target in found}) > 1:
            raise Unclear(f"Seen from {found[0]} or from {found[-1]}? Please ask about one at a time.")
        return next(iter(found), None)

    def number(self, role: str, read: Callable[[str], float] = amounts.amount) -> float | None:
        found = list(dict.fromkeys(map(read, self.texts(role))))
        if len(found) > 1:
            raise Unclear(f"Do you mean {' or '.join(self.texts(role))}? Please ask about one at a time.")
        return next(iter(found), None)

    def pair(self) -> dict[str, Target]:
        if len(ends := self.targets("from", "of", "to", nets_first=True)) != 2:
            raise Unclear("Between which two places do you mean?")
        return {"first": ends[0], "second": ends[1]}

    @property
    def sort(self) -> Sort:
        return self.linker.sort(self.texts("kind"), self.texts("except"))

    @property
    def give(self) -> str:
        guesses_a_count = any(
            amounts.amount_in(text) and not self.linker.names_a_part(text) for text in self.texts("guess")
        )
        return "count" if "count" in self.flags or guesses_a_count else "any" if "any" in self.flags else "names"

    @property
    def pick(self) -> str | None:
        return next((flag for flag in ("most", "least", "total") if flag in self.flags), None)


def _connected(read: _Reader) -> list[Call]:
    mine, theirs = read.targets("of", "from", nets_first=True), read.targets("to", nets_first=True)
    if read.frame.texts("kind") and len(mine + theirs) == 1:
        return [Call("neighbours", {"of": (mine + theirs)[0], "sort": read.sort, "give": "any"})]
    return [Call("connected", {"targets": mine + theirs})]


def _neighbours(read: _Reader) -> list[Call]:
    targets, asked = read.targets("of", "to", nets_first=True), {"sort": read.sort, "give": read.give}
    if len(targets) == 2 and read.frame.texts("to") and targets[1].is_whole_part:  # "R1's end at R2"
        raise Unclear(f"Do you want what is between {targets[0]} and {targets[1]}, or what is connected to each?")
    return [Call("neighbours", asked | {"of": target, "others": "negated" in read.flags}) for target in targets]


def _structure(read: _Reader, intent: str) -> list[Call]:
    if intent in ("between", "path"):
        asked = read.pair() | {"give": read.give}
        return [Call("between", asked | {"sort": read.sort}) if intent == "between" else Call("find_path", asked)]
    if intent in ("series", "parallel", "arrangement"):
        how = "either" if intent == "arrangement" else intent
        return [
            Call(
                "arranged",
                {
                    "how": how,
                    "of": [t for t in read.targets("of", "to") if t.part],
                    "sort": read.sort,
                    "give": read.give,
                },
            )
        ]
    if intent in _STRUCTURES:
        if any(target.net != GROUND for target in read.targets("of", "to", nets_first=True)):
            raise Unclear(f"I count the {intent} of the whole circuit only. Is that what you want?")
        with_ground = "no_ground" not in read.flags and not read.texts("except")
        return [Call("count_structure", {"what": _STRUCTURES[intent], "with_ground": with_ground})]
    if intent == "parts" and read.frame.texts("of"):
        return _neighbours(read)
    if intent == "parts":
        bounds = {role: read.number(role) for role in ("equal", "above", "below")}
        return [Call("find_parts", {"sort": read.sort, "give": read.give} | bounds)]
    if intent in ("nets", "purpose"):
        return [
            Call("list_nets" if intent == "nets" else "find_blocks", {"of": t}) for t in read.targets("of") or [None]
        ]
    if intent == "value" and read.pick:
        return [Call("rank", {"pick": read.pick, "sort": read.sort, "among": read.targets("of")})]
    if intent in ("identify", "name", "value"):
        kinds = read.texts("kind")
        if intent == "name" and kinds and len(texts := read.texts("of", "equal")) == 1:
            targets = read.linker.find(f"{texts[0]} {kinds[0]}")
        else:
            targets = read.targets("of") or [t for text in kinds for t in read.linker.find(text)]
        give = {} if intent == "value" else {"give": "kind" if intent == "identify" else "name"}
        return [Call("identify" if give else "value_of", {"of": target} | give) for target in targets]
    return [Call(_PLAIN[intent])]


def _ends(read: _Reader, quantity: str, of_current: bool) -> list[Ends | None]:
    """What the quantity is of: one entry for each answer to give."""
    linker, found = read.linker, []
    sort = (
        "current" if of_current else "impedance" if quantity in ("impedance", "reactance", "resistance") else quantity
    )
    sort = sort if sort in ("current", "power", "impedance") else "voltage"
    for text in read.texts("of"):
        if _NO_PLACE.fullmatch(key := plain(text).strip("|")) and key not in {*linker.nets, *linker.parts}:
            continue
        if ends := ends_of(linker, text, sort):
            found.append(ends)
        elif (
            quantity in _PORTS
            and (pair := plain(text).replace("-", "").removeprefix("terminals"))
            and len(pair) == 2
            and set(pair) <= linker.nets.keys()
            and pair not in linker.parts
        ):
            found.append(Ends(*(Target(net=linker.nets[name]) for name in pair)))
        else:
            targets = linker.find(text, nets_first=sort == "voltage" and quantity not in ("energy", "charge", "region"))
            is_span = len(targets) == 2 and not any(t.is_whole_part for t in targets) and not set(words_in(text)) & ALL
            found += [Ends(*targets)] if is_span and sort != "current" else map(Ends, targets)
    if quantity in _PORTS and len(found) == 2 and not any(ends.to or ends.of.is_whole_part for ends in found):
        return [Ends(found[0].of, found[1].of)]
    return list(dict.fromkeys(found)) or [Ends(Target(part.name)) for part in linker.owners] or [None]


def _end(read: _Reader, role: str) -> Target | None:
    symbols = [ends.of for text in read.texts(role) if (ends := ends_of(read.linker, text, "voltage"))]
    return symbols[0] if symbols else read.one(role, nets_first=True)


def _conditions(read: _Reader, quantity: str) -> dict[str, Any]:
    flags = read.flags
    given: dict[str, Any] = {"hertz": read.number("freq", amounts.hertz), "seen": read.seen}
    given |= {role: read.number(role) for role in ("step", "before")}
    given |= {flag: flag in flags for flag in ("db", "radians")}
    given["statistic"] = next((flag for flag in _STATISTICS if flag in flags), None)
    given["sense"] = next((flag for flag in ("delivered", "absorbed") if flag in flags), None)
    given["edge"] = next((flag for flag in ("lower", "upper") if flag in flags), None)
    moments = list(dict.fromkeys(map(amounts.moment, read.texts("time"))))
    if len(moments) > 1:
        raise Unclear("Please ask about one time at a time.")
    given |= dict(filter(None, moments))
    if "when" in flags and not read.frame.texts("solve"):
        shares = list(map(amounts.share, read.texts("level")))
        if rise := re.search(r"(\d+)\s*%?\s*(?:-|–|to)\s*(\d+)\s*%", " ".join(read.texts("level"))):
            given["from_share"], shares = int(rise[1]) / 100, [int(rise[2]) / 100]
        given |= {"share": shares[0]} if shares and shares[0] else {"level": read.number("level")}
    if quantity not in ("voltage", "current", "power", "energy", "charge", "time_constant", "frequency", "period"):
        if given.get("seconds") is not None or given["statistic"] in ("when", "rms", "ripple"):
            raise Unclear(f"I cannot give the {quantity.replace('_', ' ')} at a time or over time. What did you mean?")
        given["statistic"] = None
    return given


def _queries(read: _Reader, quantity: str, of_current: bool) -> list[Query]:
    circuit, given, queries = read.linker.circuit, _conditions(read, quantity), []
    to, source = _end(read, "to"), _end(read, "from")
    if (
        quantity in _RESPONSES
        and to
        and not source
        and (to.net != GROUND)
        and (not to.part or topology.is_source(circuit.part(to.part)))
    ):
        to, source = None, to  # "the phase of out, relative to in"
    for ends in _ends(read, quantity, of_current):
        of, other, start = (ends.of, ends.to or to, ends.source or source) if ends else (None, to, source)
        if quantity in _RESPONSES and not ends and to and source:
            of, other = to, None
        elif (
            quantity in (*_PORTS, "voltage")
            and start
            and not (given["step"] or start.is_whole_part)
            and not (of and other)
        ):
            of, other, start = (
                (start, other or of, None) if other or not (of and of.is_whole_part) else (of, None, None)
            )
        if quantity == "voltage" and of and of.is_whole_part and other and other.net in of.nets(circuit):
            of = Target(net=next((net for net in of.nets(circuit) if net != other.net), other.net))
        queries.append(
            Query.model_validate(
                given | {"quantity": quantity, "of": of, "to": other, "source": start, "of_current": of_current}
            )
        )
    return queries


def _solved(read: _Reader, query: Query) -> Call:
    part, levels = read.one("solve"), read.texts("level")
    if query.quantity in ("cutoff", "resonance", "bandwidth", "frequency"):
        level, query = read.number("level", amounts.hertz) or query.hertz, query.changed(radians=False, hertz=None)
    else:
        level = read.number("level")
        query = query.changed(db=any("db" in text.lower() for text in levels)) if query.quantity == "gain" else query
    if level is None:
        raise Unclear(f"What should the {query.quantity.replace('_', ' ')} be?")
    return Call("solve_for", {"part": part, "query": query, "target": level})


def _measured(read: _Reader, quantity: str, of_current: bool = False) -> list[Call]:
    flags, circuit = read.flags, read.linker.circuit
    queries = _queries(read, quantity, of_current)
    first = queries[0]
    if read.frame.texts("solve"):
        return [_solved(read, first)]
    if "plot" in flags:
        reader = amounts.hertz if quantity in _RESPONSES else amounts.amount
        swept = [
            t
            for text in read.texts("sweep")
            if plain(text) not in ("frequency", "time", "f", "t")
            for t in read.linker.find(text)
        ]
        span = {
            "sweep": next(iter(swept), None),
            "low": read.number("low", reader),
            "high": read.number("high", reader),
        }
        return [Call("plot", {"query": query} | span) for query in queries]
    if "formula" in flags:
        return [Call("formula", {"query": query}) for query in queries]
    is_whole = len(queries) == 1 and not read.frame.texts("kind") and (first.of or quantity != "power")
    if read.pick and not (is_whole and (read.pick == "total" or first.of)):
        among = [query.of for query in queries if query.of]
        return [Call("rank", {"pick": read.pick, "query": first.changed(of=None), "sort": read.sort, "among": among})]
    if read.pick == "most" and quantity in ("voltage", "current", "power"):
        queries = [first.changed(statistic="peak")]
    if not first.of and read.frame.texts("kind"):
        queries = [first.changed(of=Target(part.name)) for part in filter(read.sort.holds, circuit.parts)][:30]
    read.texts("above", "below")
    working = [Call("show_working", {"query": first})] * ("working" in flags)
    return [Call("measure", {"query": query}) for query in queries] + working


def _asked(read: _Reader) -> list[Call]:
    intents = read.frame.intents
    if intents[-1] == "current" and intents[0] in _RESPONSES:
        return _measured(read, intents[0], of_current=True)
    if set(intents) == {"open_voltage", "resistance"} and intents[0] == "open_voltage":
        intents = ("thevenin",)
    calls = []
    for intent in intents:
        if intent == "balance":
            read.texts("of", "to", "level")
            calls.append(Call("balance", {"part": read.one("solve")}))
        elif intent == "steps":
            calls.append(Call("show_working"))
        elif intent in get_args(Quantity):
            calls += _measured(read, intent)
        else:
            calls += {"connected": _connected, "neighbours": _neighbours}.get(
                intent, lambda r, i=intent: _structure(r, i)
            )(read)
    return calls


def _at_the_start(linker: Linker, frame: Frame, call: Call, wanted: list[Target]) -> tuple[Call, Frame]:
    """In a question about time, a switch acts at t = 0. Returns the call with that, and the frame without."""
    query, spans = call.arguments.get("query"), [s for s in frame.spans if s.role in ("open", "close")]
    asks_before = any(amounts.moment(text) is None for text in frame.texts("time"))
    if not query or not (query.is_timed or asks_before or call.tool == "plot" and not call.arguments["sweep"]):
        return call, frame
    acts = {s: [t.part or "" for t in switches_in(linker, s, wanted)] for s in spans}
    acts = {s: names for s, names in acts.items() if all("switch" in linker.circuit.part(n).kind for n in names)}
    rest = tuple(span for span in frame.spans if span not in acts)
    if asks_before:
        rest += tuple(Span({"open": "close", "close": "open"}[span.role], span.text) for span in acts)
        return call, Frame(frame.intents, frame.flags, rest)
    switches = {name: span.role == "close" for span, names in acts.items() for name in names}
    return Call(call.tool, call.arguments | {"query": query.changed(switches=switches)}), Frame(
        frame.intents, frame.flags, rest
    )


def calls_for(linker: Linker, frame: Frame, wanted: list[Target]) -> list[Call]:
    """The question's calls, with the frame's changes as what-ifs."""
    linker.owners = [target.whole(linker.circuit) for text in frame.texts("owner") for target in linker.find(text)]
    read, calls = _Reader(linker, frame), []
    asked = _asked(read)
    linker.owners = []
    if any("query" in call.arguments for call in asked):
        read.texts("initial", "charged")
    if left := [span.text for span in frame.spans if span.role not in read.taken]:
        raise Unclear(
            f"I do not see how “{left[0]}” bears on that question, so I will not guess. Could you put it another way?"
        )
    if not asked:
        raise Unclear("Which part or net do you mean?")
    for call in asked:
        call, rest = _at_the_start(linker, frame, call, wanted)
        suppose = edits_in(linker, rest, wanted) + starting_states(linker, frame)
        calls.append(Call(call.tool, call.arguments | {"suppose": suppose}) if suppose else call)
    return calls
