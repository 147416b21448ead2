"""Link the words of a question to the circuit: "R3", "Q1's base", "the 4 ohm", "node a", "it".

A question becomes a list of plain words and Mentions, so that a planner deals only with its sense.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from math import isclose
from typing import Literal

from ..tools.circuit import GROUND, KINDS, Circuit, Part
from ..tools.circuit.kinds import BIPOLARS, FETS, MOSFETS, TRANSISTORS
from ..tools.circuit.names import listed, plain
from ..tools.circuit.values import Quantity, normalised, read_written
from .targets import Target, description, place_in_drawing, plural

_TOKEN = re.compile(r"(?:(?<![\w)])[+-])?(?:\.?\w+(?:[.,#]\d+\w*|\.[A-Z]\w+)*)(?:[+-](?!\w))?|[+#=|/*<>%-]")
_SOURCES = frozenset({"voltage_source", "current_source"})
_GROUPS = {
    "transistor": TRANSISTORS | {"phototransistor"}, "BJT": BIPOLARS, "bipolar transistor": BIPOLARS,
    "MOSFET": MOSFETS, "MOS transistor": MOSFETS, "FET": FETS, "JFET": FETS - MOSFETS, "source": _SOURCES,
    "dependent source": {f"dependent_{kind}" for kind in _SOURCES}, "meter": {"ammeter", "voltmeter"},
    "logic gate": {"and", "or", "xor", "nand", "nor", "not"}, 
}  # fmt: skip
_NOUNS = {word: {kind.name} for kind in KINDS.values() for word in kind.words} | _GROUPS
_KIND_WORDS = {
    tuple(form.lower().replace("-", " ").split()): (noun, frozenset(kinds), form != noun)
    for noun, kinds in _NOUNS.items()
    for form in (noun, plural(noun))
}
_PIN_WORDS = {
    "positive": ("p", "in+"), "plus": ("p", "in+"), "+": ("p", "in+"), "negative": ("n", "in-"),
    "minus": ("n", "in-"), "-": ("n", "in-"), "inverting": ("in-",), "noninverting": ("in+",),
    "output": ("out",), "bulk": ("body",),
} | {pin: (pin,) for pin in "base collector emitter gate drain source body anode cathode wiper".split()}  # fmt: skip
_PIN_LETTERS = dict(zip("bcegds", ("base", "collector", "emitter", "gate", "drain", "source"), strict=True))
_PLACES = {
    "top": (0, -1), "upper": (0, -1), "bottom": (0, 1), "lower": (0, 1), "left": (-1, 0), "leftmost": (-1, 0),
    "right": (1, 0), "rightmost": (1, 0),
}  # fmt: skip
_ROLES = {"load": ("rl", "rload"), "feedback": ("rf", "rfb")}
_ENGLISH = frozenset("a i in is it if on at to of or as be do no so up me top out input output the".split())
_BEFORE_A_NET = frozenset("at to from and between of on with across is".split())
_AFTER_AN_ARTICLE = frozenset("path route node net netlist spice summary list common direct connection".split())
_AFTER_A_PIN = [["of"], ["pin"], ["terminal"], ["voltage"], ["current"]]
_PIN_NOUNS = frozenset("terminal terminals input pin side end lead plate".split())
_NET_NOUNS = frozenset("node net point terminal rail nodes nets points terminals".split())


class Unclear(Exception):
    """The question cannot be answered as it stands. The message asks back."""


@dataclass(frozen=True)
class Mention:
    sort: Literal["target", "kind", "value"]
    target: Target = Target()
    kinds: frozenset[str] = frozenset()
    noun: str = ""
    quantity: Quantity = Quantity(0, "")


Token = str | Mention


def _target(part: str | None = None, pin: str | None = None, net: str | None = None) -> Mention:
    return Mention("target", Target(part, pin, net))


class Linker:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.parts: dict[str, list[Part]] = defaultdict(list)
        for part in circuit.parts:
            for name in {plain(part.name), plain(part.label or part.name)}:
                self.parts[name].append(part)
        self.nets = {plain(name): net for name, net in ({n: n for n in circuit.nets} | circuit.net_labels).items()}
        self.nets |= {"0": GROUND, "ground": GROUND, "gnd": GROUND, "earth": GROUND}
        for word, usual in (("output", ("out", "vout", "vo")), ("input", ("in", "vin", "vi"))):
            self.nets.update((word, self.nets[name]) for name in usual if name in self.nets)

    def link(self, sentence: str, focus: Target | None) -> list[Token]:
        text = re.sub(r"(?i)['’]s\b|\(t\)", "", normalised(sentence))
        text = re.sub(r"(?i)non-?\s?inverting", "noninverting", text)
        text = re.sub(r"(?i)\bv\((\w+)\)\s*-\s*v\((\w+)\)", r"V(\1,\2)", text)
        text = re.sub(r"(?i)\bv\(\s*(\w+)\s*(?:,\s*(\w+)\s*)?\)", self._probe_in_words, text)
        words = [
            w
            for word in _TOKEN.findall(re.sub(r"(?<=[A-Za-z\d])-(?=[A-Za-z])", " ", text))
            for w in self._spelt_out(word)
        ]
        tokens: list[Token] = []
        while words:
            used, token = self._next(words, tokens, focus)
            tokens.append(token)
            del words[:used]
        return self._with_pins(tokens)

    def _probe_in_words(self, probe: re.Match[str]) -> str:
        """V(a), V(a,b) or V(R1)."""
        if probe[2]:
            return f" voltage from node {probe[1]} to node {probe[2]} "
        return f" voltage at node {probe[1]} " if plain(probe[1]) in self.nets else f" voltage across {probe[1]} "

    def _spelt_out(self, word: str) -> list[str]:
        """Vab, I_R2, Vout and Vbe, where they are not themselves names."""
        key = plain(word)
        if key in self.parts or key in self.nets or key in _ENGLISH or len(key) < 2 or key[0] not in "vip":
            return [word]
        quantity, rest = {"v": "voltage", "i": "current", "p": "power"}[key[0]], key[1:]
        pins = {pin for part in self.circuit.parts for pin in part.pins}
        if key[0] != "p" and len(rest) <= 1 + (key[0] == "v") and all(_PIN_LETTERS.get(c) in pins for c in rest):
            return [quantity, *(_PIN_LETTERS[letter] for letter in rest)]
        if rest in self.parts and rest not in _ENGLISH:
            return [quantity, rest]
        nets = [rest] if rest in self.nets else list(rest) if len(rest) == 2 else []
        if key[0] == "v" and nets and all(net in self.nets for net in nets):
            return [quantity, *(w for net in nets for w in ("node", net))]
        return [word]

    def _next(self, words: list[str], before: list[Token], focus: Target | None) -> tuple[int, Token]:
        key, last = plain(words[0]), before[-1] if before else None
        following = words[1].lower() if len(words) > 1 else None
        called_a_net = last in _NET_NOUNS or (following in _NET_NOUNS and key not in ("a", "the", *_PIN_WORDS))
        if key == "input" and last in _PIN_WORDS:
            return 1, key
        if key in self.nets and (called_a_net and following != "of" or key in ("ground", "gnd", "earth")):
            return 1, _target(net=self.nets[key])
        if key in self.parts and (key not in _ENGLISH or (before and words[0] == self.parts[key][0].name)):
            if key in self.nets and last in ("at", "to", "on"):
                return 1, _target(net=self.nets[key])
            return 1 + self._noun_after(words[1:], self.parts[key]), self._only(self.parts[key], words[0])
        stands_alone = following in (None, "and", "to", "with", "connected", "relative", "wrt")
        in_place = (last in _BEFORE_A_NET or last == "the") and stands_alone
        if key == "a":  # an article only before a noun, for a net that is passed over changes the question
            in_place = not (self._kind_at(words[1:]) or following in _AFTER_AN_ARTICLE)
        if key.isdigit():
            in_place = in_place and last in ("at", "between", "and", "from", "to") and "set" not in before
        is_ambiguous = key in _ENGLISH or key.isdigit()
        if key in self.nets and (not is_ambiguous or in_place or following == "voltage" and key != "a"):
            return 1, _target(net=self.nets[key])
        if key in ("it", "its") and focus:
            return 1, Mention("target", focus)
        if phrase := self._phrase(words, before):
            return phrase
        if re.fullmatch(r"[a-z]{1,2}\d+", key) or (last in ("node", "net") and len(key) == 1):
            alike = [p.name for p in self.circuit.parts if key[0] in (plain(p.name)[0], KINDS[p.kind].prefix.lower())]
            alike = alike[:12]
            known = f" There {'are' if len(alike) > 1 else 'is'} {listed(alike)}." if alike else ""
            raise Unclear(f"I find no {words[0]} in this circuit.{known} Which did you mean?")
        return 1, key

    def _kind_at(self, words: list[str]) -> tuple[int, str, frozenset[str], bool] | None:
        lowered = tuple(word.lower() for word in words[:4])
        return next(
            ((n, *_KIND_WORDS[lowered[:n]]) for n in range(len(lowered), 0, -1) if lowered[:n] in _KIND_WORDS),
            None,
        )

    def _noun_after(self, words: list[str], parts: list[Part]) -> int:
        """How many words just restate the part's kind, as in "the R1 resistor"."""
        kind = self._kind_at(words)
        return kind[0] if kind and not kind[3] and parts[0].is_of(kind[2]) else 0

    def _only(self, parts: list[Part], said: str) -> Mention:
        if not parts:
            raise Unclear(f"I find nothing in this circuit that fits “{said}”. Which part did you mean?")
        if len(parts) > 1:
            options = listed((f"{p.name} ({description(self.circuit, p)})" for p in parts[:8]), "or")
            raise Unclear(f"By “{said}”, do you mean {options}?")
        return _target(parts[0].name)

    def _phrase(self, words: list[str], before: list[Token]) -> tuple[int, Mention] | None:
        """[place] [value] [role] [kind] [name]"""
        at, toward = 0, [0, 0]
        while at < len(words) and words[at].lower() in _PLACES:
            toward, at = [a + b for a, b in zip(toward, _PLACES[words[at].lower()], strict=True)], at + 1
        quantity = None
        for length in (3, 2, 1):
            if at + length <= len(words) and (quantity := read_written(" ".join(words[at : at + length]))):
                at += length
                break
        role = _ROLES.get(words[at].lower()) if at < len(words) else None
        at += bool(role)
        length, noun, kinds, is_plural = self._kind_at(words[at:]) or (0, "", frozenset(), False)
        at += length
        if not (quantity or role or kinds) or (noun == "source" and at == 1 and self._means_the_pin(words, before)):
            return None
        if kinds and at < len(words) and plain(words[at]) in self.parts and plain(words[at]) not in _ENGLISH:
            return at + 1, self._only(self.parts[plain(words[at])], words[at])
        is_definite = bool(before) and before[-1] in ("the", "that", "this")
        if quantity and not (is_definite or kinds):
            return at, Mention("value", quantity=quantity)
        if is_plural or not (is_definite or quantity or role or any(toward)):
            return None if quantity or role or any(toward) else (at, Mention("kind", kinds=kinds, noun=noun))
        fitting = [
            part
            for part in self.circuit.parts
            if (not kinds or part.is_of(kinds)) and (not role or plain(part.name) in role)
            if not quantity
            or (isclose(part.value or 0, quantity.value) and quantity.unit in ("", KINDS[part.kind].unit))
        ]
        return at, self._only(self._furthest(fitting, toward), " ".join(words[:at]))

    def _means_the_pin(self, words: list[str], before: list[Token]) -> bool:
        owner = before[-1] if before else None
        owned = isinstance(owner, Mention) and owner.target.is_whole_part
        has_fets = any(part.kind in FETS for part in self.circuit.parts)
        return has_fets and (owned or owner in ("gate", "drain") or [w.lower() for w in words[1:2]] in _AFTER_A_PIN)

    def _furthest(self, parts: list[Part], toward: list[int]) -> list[Part]:
        if not any(toward) or not parts:
            return parts
        reach = [sum(a * b for a, b in zip(place_in_drawing(self.circuit, p), toward, strict=True)) for p in parts]
        return [part for part, far in zip(parts, reach, strict=True) if far > max(reach) - 0.2]

    def _with_pins(self, tokens: list[Token]) -> list[Token]:
        """Give each pin word to the part beside it, or to the only part that has such a pin."""
        owners, result = set(), list(tokens)
        for at, token in enumerate(tokens):
            if not isinstance(token, str) or token not in _PIN_WORDS:
                continue
            after = tokens[at + 1 : at + 5]
            if token in "+-" and not _PIN_NOUNS.intersection(after[:1]):
                continue  # arithmetic
            roles = set(_PIN_WORDS[token]) - ({"p", "n"} if "input" in after[:1] else set())
            named = [
                (i, t.target.part) for i, t in enumerate(tokens) if isinstance(t, Mention) and t.target.is_whole_part
            ]
            beside = [(i, name) for i, name in named if i == at - 1] or [
                (i, name) for i, name in named if 0 < i - at <= 4 and "of" in after[: i - at]
            ][:1]
            able = [(i, name) for i, name in beside or named if roles & self.circuit.by_name[name or ""].pins.keys()]
            if beside and not able:
                raise Unclear(f"{beside[0][1]} has no {token} pin. Which pin did you mean?")
            parts = [self.circuit.by_name[name or ""] for _, name in able] or [
                p for p in self.circuit.parts if roles & p.pins.keys()
            ]
            if parts:
                part = self.circuit.by_name[self._only(parts, f"the {token}").target.part or ""]
                result[at] = _target(part.name, (roles & part.pins.keys()).pop())
                owners |= {i for i, _ in able}
        return [token for at, token in enumerate(result) if at not in owners]
