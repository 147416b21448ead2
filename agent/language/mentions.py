"""Tie a phrase to the circuit: "R3", "Q1's base", "the 4 ohm", "the cap across RE", "node a", "it".

A phrase with a word that is not understood is asked back, unless it also holds a part's own name.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from ...tools import topology
from ...tools.circuit import GROUND, KINDS, Circuit, Part
from ...tools.circuit.kinds import FETS
from ...tools.circuit.names import is_supply, listed, plain
from ...tools.circuit.values import read_written
from ...tools.errors import WiresightError
from ..landmarks import input_net, output_net
from ..targets import Sort, Target, Unclear, description
from .descriptions import described
from .vocabulary import (
    ALL,
    FILLERS,
    GROUND_WORDS,
    KIND_PHRASES,
    NET_NOUNS,
    PIN_LETTERS,
    PIN_NOUNS,
    PINS,
    PLACES,
    PRONOUNS,
    is_meaningful,
    respelt,
    take_kinds,
    words_in,
)  # fmt: skip

_ANY_PART = frozenset("part parts component components element elements device devices branch one ones".split())
_LOOK_ALIKES = {"5": "s", "s": "5", "0": "o", "o": "0", "8": "b", "b": "8", "l": "i", "i": "l"}
_BY_LETTER = {"r": "resistor", "c": "capacitor", "l": "inductor"}
_ENGLISH = frozenset("a i in is it if on at to of or as be do no so up me the an my one".split())
_RELATION = re.compile(
    r"(.*?\w.*?) (?:(?:that|which) is |that's )?(?:(?:connected|attached|tied|going|sitting|wired) )?"
    r"(between|from|across|bypassing|in parallel with|in series with|next to|on|at|to) (.+)",
    re.IGNORECASE,
)
_WITH_PIN = re.compile(
    r"(?i)(.+?) (?:(?:that |which )?(?:has|have|with) (?:its|their|the|an?)|whose) (\w+)(?: is| are)?"
    r"(?: (?:connected|attached|tied|going|sitting|wired|right|straight|directly))*(?: on| at| to)? (.+)"
)
_CONTROLLING = re.compile(r"(?i)\bcontrol(?:s|ling) (\w+)$")


class Linker:
    def __init__(self, circuit: Circuit, focus: Sequence[Target] = ()) -> None:
        self.circuit, self.focus = circuit, list(focus)
        self.owners: list[Part] = []
        """The parts to which a pin that is named alone belongs."""
        self.parts: dict[str, list[Part]] = defaultdict(list)
        for part in (each for whole in circuit.parts for each in (whole, *whole.coils)):
            for name in {plain(part.name), plain(part.label or part.name)}:
                self.parts[name].append(part)
        self.nets = {plain(name): net for name, net in ({n: n for n in circuit.nets} | circuit.net_labels).items()}
        self.nets = dict.fromkeys([*GROUND_WORDS, "0"], GROUND) | self.nets
        drawn = [(key, parts) for key, parts in self.parts.items() if len(key) > 1 and parts[0].box and parts[0].label]
        for key, parts in drawn:  # RS may have been read as R5. Answers give the name as it was read.
            for alias in (key[:-1] + last for last in _LOOK_ALIKES.get(key[-1], "")):
                if key[0] in "rclqmd" and not any(alias in names for names in (self.parts, self.nets, _ENGLISH)):
                    self.parts[alias] = parts

    def names_a_part(self, word: str) -> bool:
        key = plain(word)
        return key in self.parts and (key not in _ENGLISH or word == self.parts[key][0].name != "A")

    def one(self, text: str, nets_first: bool = False) -> Target:
        found = self.find(text, nets_first)
        return found[0] if len(found) == 1 else self._only([self.circuit.part(t.part or "") for t in found], text)

    def find(self, text: str, nets_first: bool = False) -> list[Target]:
        """`nets_first` settles a name that both a part and a net have."""
        if bracketed := re.fullmatch(r"(.+\s)\((.+)\)", text.strip()):  # "the midpoint (node m)"
            with suppress(Unclear):
                return self.find(bracketed[2], nets_first)
            text = bracketed[1]
        written = words_in(text)
        written = [
            w[:-1] if w.endswith("s") and plain(w) not in self.parts and self.names_a_part(w[:-1]) and len(w) > 2 else w
            for w in written
        ]
        words = [w if self.names_a_part(w) or plain(w) in self.nets else respelt(w) for w in written]
        words = [
            w.lower() if w.lower() in GROUND_WORDS or w.lower() in PINS or w.lower() in PLACES else w for w in words
        ]
        said = [w for w in words if self.names_a_part(w) or w.lower() not in FILLERS and w not in PIN_NOUNS | ALL]
        if not words or not said and not set(words) & PRONOUNS and not self._net(words, True) and len(words) < 2:
            raise Unclear(f"I cannot tell what “{text}” is in this circuit. Could you give its name?")
        if "other" not in words and not set(said) - PRONOUNS and set(words) & PRONOUNS and not self._net(words, True):
            return self._pronoun(words)
        if found := self._dotted(text) or self._net(words, nets_first) or self._several(text, words, nets_first):
            return found
        return self._related(text, words) or self._pins(words, text) or self._targets(words, text)

    def maybe(self, text: str) -> list[Target]:
        with suppress(WiresightError):
            return self.find(text)
        return []

    def sort(self, texts: Sequence[str], exceptions: Sequence[str] = ()) -> Sort:
        """The union of the kinds named, less the exceptions."""
        sorts, without, nets = [], [], []
        for text in texts:
            for piece in re.split(r",| and | or |/", text):
                found, _, rest = take_kinds(list(map(respelt, words_in(piece))))
                if unknown := [word for word in rest if word not in FILLERS | ALL | {"dc", "plain", "ordinary"}]:
                    raise Unclear(
                        f"I do not know what sort of part “{' '.join(unknown)}” means here. Could you name the kind?"
                    )
                sorts += [min(found, key=lambda sort: len(sort.kinds) - bool(sort.without) / 2)] if found else []
        for text in exceptions:
            found, is_plural, rest = take_kinds(list(map(respelt, words_in(text))))
            if found and is_plural and not set(rest) - FILLERS - ALL:
                without += [part.name for part in self.circuit.parts if found[0].holds(part)]
            else:
                targets = self.find(text.replace("itself", ""))
                without, nets = without + [t.part for t in targets if t.part], nets + [t.net for t in targets if t.net]
        if len(sorts) == 2 and set(sorts[0].kinds) & set(sorts[1].kinds) and set(sorts[1].kinds) != set(sorts[0].kinds):
            sorts = [
                replace(sorts[1], kinds=tuple(k for k in sorts[1].kinds if k in sorts[0].kinds))
            ]  # "MOSFETs that are p-channel"
        kinds = tuple(dict.fromkeys(kind for sort in sorts for kind in sort.kinds))
        without += [kind for sort in sorts for kind in sort.without if kind not in kinds]
        noun = " or ".join(dict.fromkeys(sort.noun for sort in sorts)) or "part"
        return Sort(kinds, tuple(without), tuple(nets), noun, sorts[0].follows if len(sorts) == 1 else None)

    def _only(self, parts: list[Part], said: str) -> Target:
        if not parts:
            raise Unclear(f"I find nothing in this circuit that fits “{said}”. Which did you mean?")
        if len(parts) > 1:
            options = listed((f"{p.name} ({description(self.circuit, p)})" for p in parts[:8]), "or")
            raise Unclear(f"By “{said}”, do you mean {options}?")
        return Target(parts[0].name)

    def _pronoun(self, words: list[str]) -> list[Target]:
        if not self.focus:
            raise Unclear(f"I am not sure what “{' '.join(words)}” means here. Which part or net?")
        return self.focus[:2] if {"them", "they", "those", "these", "their"} & set(words) else self.focus[:1]

    def _dotted(self, text: str) -> list[Target]:
        """Q1.base, Q1.E, U1:3"""
        name, dot, pin = text.strip().replace(":", ".").rpartition(".")
        if not dot or plain(text) in self.parts or not self.names_a_part(name):
            return []
        return self._pins([name, "pin", PIN_LETTERS.get(pin.lower(), pin.lower())], text)

    def _net(self, words: list[str], nets_first: bool) -> list[Target]:
        called = bool(set(words) & NET_NOUNS)
        rest = [w for w in words if w not in NET_NOUNS and (w.lower() not in FILLERS or plain(w) in self.nets)]
        rest = rest or [w for w in words if w in self.nets][:1]  # a net may be called rail or bus
        rest = [w for w in rest if w.lower() not in FILLERS] or rest[-1:]
        if called and len(rest) == 2 and "supply" in rest:
            rest.remove("supply")
        rest = rest[:1] if set(rest) - PIN_NOUNS <= GROUND_WORDS and set(rest[:1]) <= GROUND_WORDS else rest
        beside = [w for pair in pairwise(words) if set(pair) & NET_NOUNS for w in pair if w in rest]
        known = [w for w in rest if plain(w) in self.nets or self.names_a_part(w) or is_meaningful(w)]
        if len(known) == 1 and known[0] in beside and plain(known[0]) in self.nets:
            rest = known  # "the summing node sj": a name says more than the words around it
        key = plain("".join(rest)) if len(rest) < 3 else ""
        if key in self.nets and (called or nets_first or key not in self.parts):
            is_pin = key in PINS and key not in ("output", "input") and (self.owners or not (called or nets_first))
            is_pin = is_pin and any(self._pin(part, key, False) for part in self.circuit.parts)
            sort = KIND_PHRASES.get((key,), (None,))[0] if not called and (not nets_first or "the" in words) else None
            is_part = sort and any(map(sort.holds, self.circuit.parts)) or key == "load" and not (called or nets_first)
            return [] if is_pin or is_part else [Target(net=self.nets[key])]
        if key in ("output", "vout", "vo", "out", "input", "in") and key not in self.parts and not self.owners:
            return [Target(net=input_net(self.circuit) if key[0] == "i" else output_net(self.circuit))]
        if key in ("reference", "common") and called:
            return [Target(net=topology.reference_net(self.circuit))]
        return self._rail(key) if key not in self.parts and (called or is_supply(key)) else []

    def _rail(self, key: str) -> list[Target]:
        """the 5 V rail, the supply rail"""
        fed = {p.nets[0]: p.value for p in self.circuit.parts if p.family == "voltage_source" and p.nets[1] == GROUND}
        levels, volts = {net: v for net, v in (fed | self.circuit.rails).items() if v}, read_written(key)
        if volts and volts.unit == "V":
            nets = [net for net, level in levels.items() if level == volts.value]
        elif key in ("supply", "positive", "power", "vcc", "vdd"):
            nets = [net for net in self.circuit.nets if is_supply(net) and levels.get(net, 1) > 0] or list(levels)
        else:
            return []
        return [Target(net=nets[0])] if len(nets) == 1 else []

    def _several(self, text: str, words: list[str], nets_first: bool) -> list[Target]:
        """nodes a and b; the gates of M1 and M2"""
        pieces = [piece for piece in re.split(r",\s+|\s+and\s+|\s*&\s*|\s+or\s+", text) if piece.strip()]
        if len(pieces) < 2 or {"between", "where"} & set(words):
            return []
        shared = " ".join(
            word for word in map(respelt, words_in(pieces[0])) if word in PINS or word in NET_NOUNS or word == "sources"
        )
        bare = [f"{shared} {piece}" if len(piece.split()) == 1 and at else piece for at, piece in enumerate(pieces)]
        return [target for piece in bare for target in self.find(piece, nets_first)]

    def _related(self, text: str, words: list[str]) -> list[Target]:
        """the resistor between a and b; the node where R1 and R2 meet"""
        circuit = self.circuit
        if set(words) & {"node", "junction", "point", "net", "midpoint"} and "and" in words:
            first, second, *_ = [self.parts[plain(w)][0] for w in words if self.names_a_part(w)] + [None, None]
            shared = topology.shared_nets(circuit, first.name, second.name) if first and second else []
            shared = [net for net in shared if net != GROUND] or shared
            return [Target(net=shared[0])] if len(shared) == 1 else []
        if (match := _WITH_PIN.fullmatch(text.strip())) and (pin := respelt(match[2])) in PINS:
            nets = {net for end in self.find(match[3], True) for net in end.nets(circuit)}
            among = [part for part in circuit.parts if part.pins.get(self._pin(part, pin, False) or "") in nets]
            return self._targets(list(map(respelt, words_in(match[1]))), text, among)
        controlled = self.parts.get(plain(match[1])) if (match := _CONTROLLING.search(text)) else None
        if controlled and controlled[0].followed:
            return list(map(Target, controlled[0].followed))
        match = _RELATION.fullmatch(text.strip())
        head = list(map(respelt, words_in(match[1]))) if match else []
        far = set(map(respelt, words_in(match[3]))) if match else set()
        if (
            not match
            or set(head) & (PINS.keys() - {"source"})
            or not far - PLACES.keys() - FILLERS - PIN_NOUNS - {"middle"}
        ):
            return []
        how, ends = match[2].lower(), [t for end in re.split(r" and | to ", match[3]) for t in self.find(end, True)]
        if not set(head) - FILLERS:
            if ends[0].is_whole_part and how in ("on", "at", "across") and set(head) & {"voltage", "current", "power"}:
                return ends
        elif any(map(self.names_a_part, head)):
            return self._targets(head, text)
        if "series" in how:
            names = topology.in_series(circuit, ends[0].whole(circuit).name)
        elif how in ("across", "bypassing", "in parallel with") and len(ends) == 1:
            names = topology.in_parallel(circuit, ends[0].whole(circuit).name)
        else:
            names = set.intersection(*(set(topology.parts_on(circuit, *end.nets(circuit))) for end in ends))
        among = [part for part in circuit.parts if part.name in names and all(part.name != end.part for end in ends)]
        return self._targets(head, text, among)

    def _means_a_pin(self, words: list[str], at: int) -> bool:
        word, after = words[at], words[at + 1 : at + 4]
        if word in ("source", "sources"):
            fets = {plain(part.name) for part in self.circuit.parts if part.kind in FETS}
            others = [w for w in words if w != word and w.lower() not in FILLERS | ALL]
            names_a_fet = any(plain(w) in fets for w in others) or any(
                set(s.kinds) & FETS for s in take_kinds(others)[0]
            )
            is_owned = any(part.kind in FETS for part in self.owners) or (
                fets and set(others) & {"its", "pin", "terminal", "resistor"}
            )
            is_owned = is_owned or (fets and {"its", "their"} & set(words))
            return bool(names_a_fet or (is_owned and not set(others) - {"its", "their"} - PIN_NOUNS))
        describes_a_part = any(
            tuple(after[n : n + 1]) in KIND_PHRASES for n in range(1 + (after[:1] in (["bypass"], ["coupling"])))
        )
        if word == "input" and any(map(read_written, words[:at])) and not any(map(self.names_a_part, words)):
            return False  # "the 5 V input" is a source
        return word in PINS and not describes_a_part and not (word == "input" and at and words[at - 1] in PINS)

    def _pins(self, words: list[str], said: str) -> list[Target]:
        named = [at for at in range(len(words)) if self._means_a_pin(words, at)]
        numbered = [
            at + 1
            for at, word in enumerate(words[:-1])
            if word == "pin" and words[at + 1].lower() not in FILLERS | PINS.keys()
        ]
        numbered = [at for at in numbered if not self.names_a_part(words[at])]
        placed = [at for at, word in enumerate(words[:-1]) if word in PLACES and words[at + 1] in {*PIN_NOUNS, "of"}]
        if not (spots := named or numbered or placed):
            return []
        word, is_input = (
            words[spots[-1]].lower().removesuffix("s") if words[spots[-1]] == "sources" else words[spots[-1]].lower(),
            "input" in words,
        )
        rest = [w for at, w in enumerate(words) if at not in spots and w not in {*PIN_NOUNS, *NET_NOUNS, "input"}]
        is_plural = bool(set(rest) & ALL) or bool(re.search(rf"(?i){re.escape(word)}s\b|terminals|pins|ends", said))
        if {w.lower() for w in rest} - FILLERS - ALL - PRONOUNS:
            owners = described(self, rest, said, list(self.circuit.parts))
            is_plural = is_plural or take_kinds(rest)[1]
        elif set(rest) & PRONOUNS - {"that", "this", "one"}:
            owners = [self.circuit.part(target.part) for target in self.focus if target.part]
            owners = [part for part in owners if self._pin(part, word, is_input)][: 1 + is_plural]
        else:
            owners = self.owners or list(self.circuit.parts)
        able = {part.name: pin for part in owners if (pin := self._pin(part, word, is_input))}
        if not able:
            where = f"on {owners[0].name}" if len(owners) == 1 else "in this circuit"
            raise Unclear(f"I find no “{word}” pin {where}. Which pin or net did you mean?")
        if len(able) > 1 and not (is_plural or owners == self.owners):
            focused = [t.part for t in self.focus[:1] if t.part in able and not {w.lower() for w in rest} - FILLERS]
            chosen = focused[0] if focused else self._only([self.circuit.part(name) for name in able], said).part
            able = {chosen: able[chosen or ""]}
        return [Target(name, pin) for name, pin in able.items()]

    def _pin(self, part: Part, word: str, is_input: bool) -> str | None:
        if word in PLACES and len(part.pins) == 2:
            if part.pin_points:
                return max(
                    part.pin_points,
                    key=lambda pin: sum(a * b for a, b in zip(part.pin_points[pin], PLACES[word], strict=True)),
                )
            grounded = [pin for pin in part.pin_order if part.pins[pin] == GROUND]
            return next(
                (
                    pin
                    for pin in part.pin_order
                    if grounded and PLACES[word][1] and (pin in grounded) == (PLACES[word][1] > 0)
                ),
                None,
            )
        if part.kind == "ne555" and word.isdigit() and 0 < int(word) < 9:
            return part.pin_order[int(word) - 1]
        roles = [role for role in (*PINS.get(word, ()), word, f"pin{word}") if not (is_input and role in ("p", "n"))]
        if part.stands_for_opamp:
            roles = [
                {"in+": "control+", "in-": "control-", "out": "p"}.get(role, role * (role == word)) for role in roles
            ]
        elif part.kind == "dependent_voltage_source" and "out" in roles:
            roles.append("p")
        elif part.kind in FETS and "body" in roles and not part.box:  # a netlist's reader drops a body tied there
            roles.append("source")
        elif part.family == "diode":
            roles += [{"p": "anode", "n": "cathode"}.get(role, "") for role in roles]
        return next((pin for role in roles for pin in part.pins if plain(pin) == role), None)

    def _targets(self, words: list[str], said: str, among: list[Part] | None = None) -> list[Target]:
        if len(words) == 2 and words[0] == "the" and words[1] in _BY_LETTER:
            words = [_BY_LETTER[words[1]]]
        called_a_net = set(words) & NET_NOUNS - PIN_NOUNS
        if called_a_net and not any(map(self.names_a_part, words)) and not take_kinds(words)[0] and "load" not in words:
            raise Unclear(
                f"I find no “{said}”. The nets are {listed(list(self.circuit.nets)[:20])}. Which did you mean?"
            )
        if among is None and not set(words) - (FILLERS - _ANY_PART) - ALL and not any(map(self.names_a_part, words)):
            raise Unclear(f"I cannot tell what “{said}” is in this circuit. Could you give its name?")
        found = described(self, words, said, among)
        if "other" in words:
            found = [part for part in found if part.name not in {target.part for target in self.focus[:1]}] or found
        is_plural = take_kinds(words)[1] or set(words) & ALL - {"either", "any"} and not set(words) & PIN_NOUNS
        is_plural = (
            is_plural or sum(map(self.names_a_part, words)) > 1 or {"parts", "components", "elements"} & set(words)
        )
        return [Target(part.name) for part in found] if found and is_plural else [self._only(found, said)]

    def alike(self, word: str) -> str:
        """Words on the parts that a name which is not there may have meant."""
        initial = plain(word)[:1]
        names = [p.name for p in self.circuit.parts if initial in (plain(p.name)[0], KINDS[p.kind].prefix.lower())][:12]
        return f" There {'are' if len(names) > 1 else 'is'} {listed(names)}." if names else ""
