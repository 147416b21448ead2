"""The calls for questions that need a simulation."""

import re
from typing import Any

from ...tools import topology
from ...tools.circuit import GROUND, Circuit
from ...tools.circuit.names import plain
from ..abilities.query import Query
from ..targets import Target, Unclear
from ..toolbox import Call
from . import amounts
from .slots import Slots
from .symbols import Ends, ends_of
from .vocabulary import ALL, words_in

RESPONSES = "gain phase cutoff bandwidth resonance quality".split()
PORTS = "resistance thevenin open_voltage norton best_load best_power impedance reactance".split()
PORTS += ["capacitance", "inductance"]
_SIGNALS = "voltage", "current", "power"
_OWN_VALUES = {"capacitance": "capacitor", "inductance": "inductor", "gain": "dependent"}
_STATISTICS = "when", "rms", "ripple", "mean", "peak", "ac"
_NO_PLACE = re.compile(r"[vipzx]|[rvz](th|eq|n|oc|t)|i(sc|n|no)|(the)?rest.*")
_UNITS = {"voltage": "V", "open_voltage": "V", "current": "A", "norton": "A", "power": "W", "time_constant": "s"}
_UNITS |= dict.fromkeys(("resistance", "impedance", "reactance"), "Ω") | {"capacitance": "F", "inductance": "H"}


def _ends(read: Slots, quantity: str, of_current: bool) -> list[Ends | None]:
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
            quantity in PORTS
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
    if len(found) == 2 and found[0].of.is_whole_part and found[1].of.part == found[0].of.part and found[1].of.pin:
        del found[0]  # "the source, at its output"
    if quantity in PORTS and len(found) == 2 and not any(ends.to or ends.of.is_whole_part for ends in found):
        return [Ends(found[0].of, found[1].of)]
    return list(dict.fromkeys(found)) or [Ends(Target(part.name)) for part in linker.owners] or [None]


def _end(read: Slots, role: str) -> Target | None:
    symbols = [ends.of for text in read.texts(role) if (ends := ends_of(read.linker, text, "voltage"))]
    return symbols[0] if symbols else read.one(role, nets_first=True)


def _level(read: Slots, quantity: str) -> float | None:
    return read.number("level", lambda text: amounts.amount(text, _UNITS.get(quantity)))


def _conditions(read: Slots, quantity: str) -> dict[str, Any]:
    flags = read.flags
    given: dict[str, Any] = {"hertz": read.number("freq", amounts.hertz), "seen": read.seen}
    given |= {role: read.number(role) for role in ("step", "before")}
    given |= {flag: flag in flags for flag in ("db", "radians")}
    given["statistic"] = next((flag for flag in _STATISTICS if flag in flags), None)
    given["sense"] = next((flag for flag in ("delivered", "absorbed") if flag in flags), None)
    given["edge"] = next((flag for flag in ("lower", "upper") if flag in flags), None)
    moments = list(dict.fromkeys(map(amounts.moment, read.texts("time"))))
    if len(moments) > 1 or "when" in flags:  # the start may be named as well
        moments = [moment for moment in moments if moment != ("seconds", 0)]
    if len(moments) > 1:
        raise Unclear("Please ask about one time at a time.")
    given |= dict(filter(None, moments))
    if "when" in flags and not read.frame.texts("solve"):
        shares = list(map(amounts.share, read.texts("level")))
        if rise := re.search(r"(\d+)\s*%?\s*(?:-|–|to)\s*(\d+)\s*%", " ".join(read.texts("level"))):
            given["from_share"], shares = int(rise[1]) / 100, [int(rise[2]) / 100]
        given |= {"share": shares[0]} if shares and shares[0] else {"level": _level(read, quantity)}
    if quantity not in ("voltage", "current", "power", "energy", "charge", "time_constant", "frequency", "period"):
        if given.get("seconds") is not None or given["statistic"] in ("when", "rms", "ripple"):
            raise Unclear(f"I cannot give the {quantity.replace('_', ' ')} at a time or over time. What did you mean?")
        given["statistic"] = "peak" if quantity == "gain" and flags & {"peak", "most"} else None
    return given


def _other_end(circuit: Circuit, part: Target, end: Target) -> Target:
    return Target(net=next((net for net in part.nets(circuit) if net != end.net), end.net))


def _placed(
    circuit: Circuit, quantity: str, ends: Ends | None, to: Target | None, source: Target | None
) -> dict[str, Any]:
    """The query's `of`, `to` and `source`. People say "from" and "to" for any of them."""
    of, to, source = (ends.of, ends.to or to, ends.source or source) if ends else (None, to, source)
    if quantity in RESPONSES:
        if to and source and not of:  # "the gain from in to out"
            of, to = to, None
        elif to and not source and to.net != GROUND and (not to.part or topology.is_source(to.whole(circuit))):
            to, source = None, to  # "the phase of out, relative to in"
    elif quantity in (*PORTS, "voltage") and source and not source.is_whole_part:
        if of and of.is_whole_part and source.net in of.nets(circuit):  # "across R1, from a"
            of, to, source = source, _other_end(circuit, of, source), None
        elif to and not of:  # "from a to b"
            of, source = source, None
    if quantity == "voltage" and of and of.is_whole_part and to and to.net in of.nets(circuit):
        of = _other_end(circuit, of, to)
    return {"of": of, "to": to, "source": source}


def _solved(read: Slots, query: Query) -> Call:
    part, levels = read.one("solve"), read.texts("level")
    read.texts("except")  # nothing else is changed anyway
    if query.quantity in ("cutoff", "resonance", "bandwidth", "frequency"):
        is_bare = query.radians and not any(re.search(r"(?i)hz|rad|ω", text) for text in levels)
        level = read.number("level", lambda text: amounts.hertz(text + " rad/s" * is_bare)) or query.hertz
        query = query.changed(radians=False, hertz=None)
    else:
        level = _level(read, query.quantity)
        query = query.changed(db=any("db" in text.lower() for text in levels)) if query.quantity == "gain" else query
    if level is None:
        raise Unclear(f"What should the {query.quantity.replace('_', ' ')} be?")
    return Call("solve_for", {"part": part, "query": query, "target": level})


def _plotted(read: Slots, query: Query) -> Call:
    axes, bounds = list(map(plain, read.texts("sweep"))), " ".join(read.frame.texts("low", "high")).lower()
    if query.quantity in _SIGNALS and ({"frequency", "f"} & set(axes) or "hz" in bounds):
        query = query.changed(quantity="gain", of_current=query.quantity == "current")
    swept = [
        read.linker.one(text) for text in read.texts("sweep") if plain(text) not in ("frequency", "time", "f", "t")
    ]
    number = amounts.hertz if query.quantity in RESPONSES and not swept else amounts.amount
    span = {role: read.number(role, number) for role in ("low", "high")}
    return Call("plot", {"query": query, "sweep": next(iter(swept), None)} | span)


def _ranked(read: Slots, queries: list[Query]) -> list[Call]:
    first, among = queries[0], [query.of for query in queries if query.of]
    if first.quantity == "resistance" and read.pick != "total":
        return [Call("rank", {"pick": read.pick, "sort": read.sort, "among": among})]
    if first.quantity == "resistance" or len(among) == 1 and (read.pick == "least" or first.quantity not in _SIGNALS):
        raise Unclear("I am not sure what you want compared or added up. Could you name the two nets, or the parts?")
    if len(among) == 1:
        return [Call("measure", {"query": first.changed(statistic="peak")})]
    return [Call("rank", {"pick": read.pick, "query": first.changed(of=None), "sort": read.sort, "among": among})]


def measure_calls(read: Slots, quantity: str, of_current: bool = False) -> list[Call]:
    flags, circuit, to, source = read.flags, read.linker.circuit, _end(read, "to"), _end(read, "from")
    given = _conditions(read, quantity) | {"quantity": quantity, "of_current": of_current}
    places = (_placed(circuit, quantity, ends, to, source) for ends in _ends(read, quantity, of_current))
    first, *_ = queries = [Query.model_validate(given | placed) for placed in places]
    if first.of and first.of.is_whole_part and first.of.whole(circuit).family in ("resistor", "diode", "lamp"):
        first, *_ = queries = [query.changed(sense=None) for query in queries]  # it is delivered *to* these
    if read.frame.texts("solve"):
        return [_solved(read, first)]
    if "plot" in flags:
        return [_plotted(read, query) for query in queries]
    if "formula" in flags:
        if read.frame.texts("initial", "step"):
            raise Unclear("I give formulas for steady states only. Would you like the value at a time, or a plot?")
        return [Call("formula", {"query": query}) for query in queries]
    parts_named = [query.of for query in queries if query.of and query.of.is_whole_part and not query.to]
    if (
        quantity in ("resistance", "capacitance", "inductance")
        and len(parts_named) > 1
        and read.pick in (None, "total")
    ):
        return [Call("combine", {"parts": parts_named})]
    if len(parts_named) == 1 and not (first.hertz or source):
        part = parts_named[0].whole(circuit)
        if not part.stands_for_opamp and _OWN_VALUES.get(quantity, "?") in part.kind:
            return [Call("value_of", {"of": first.of})]
    is_single = len(queries) == 1 and not read.frame.texts("kind")
    is_plain_total = read.pick == "total" and is_single and (first.of or quantity != "power")
    if read.pick and quantity != "gain" and not is_plain_total:
        return _ranked(read, queries)
    if not first.of and read.frame.texts("kind"):
        if read.give != "names" or len(parts := list(filter(read.sort.holds, circuit.parts))) > 30:
            raise Unclear("I can give that for up to 30 parts, or say which has the most. Which would you like?")
        queries = [first.changed(of=Target(part.name)) for part in parts]
    is_of_a_part = first.of and first.of.is_whole_part and not (first.to or first.seen)
    if quantity == "resistance" and first.of and is_of_a_part and first.of.whole(circuit).family == "resistor":
        raise Unclear(f"Do you want {first.of}'s own value, or the resistance seen by {first.of}?")
    read.texts("above", "below")
    working = [Call("show_working", {"query": first})] * ("working" in flags)
    return [Call("measure", {"query": query}) for query in queries] + working
