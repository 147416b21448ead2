"""Split a SPICE file into cards, and sort them into scopes: the top level and each subcircuit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..errors import UnreadableInput

ANNOTATION = "wiresight:"
"""Starts a comment that holds what SPICE cannot say about the card, such as "this resistor is a lamp"."""
_COMMENT = re.compile(r";|\s\$(?!G_)|\s//\s")
_WORD = re.compile(r"(?:\{[^}]*\}|'[^']*'|\S)+")
_ARGUMENT = re.compile(r"(?:\{[^}]*\}|'[^']*'|[^\s(),])+")
_INITIAL = re.compile(r"(?i)v\(\s*(\S+?)\s*\)\s*=\s*(\S+)")
_CHANGES_NO_CIRCUIT = frozenset(
    ".op .dc .ac .tran .tf .noise .four .meas .measure .print .plot .save .probe .title .backanno .width".split()
)


@dataclass
class Card:
    line: int
    text: str
    annotation: str = ""

    def words(self) -> list[str]:
        """Split at spaces only, since KiCad's net names hold brackets."""
        text = (
            re.sub(r'\s*=\s*("[^"]*")?', lambda found: "=" + "quoted" * bool(found[1]), self.text)
            if "=" in self.text
            else self.text
        )
        return _WORD.findall(text) if "{" in text or "'" in text else text.split()

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn a ValueError into one that names this card's line."""
        try:
            yield
        except ValueError as error:
            raise self.error(str(error)) from None

    def error(self, reason: str) -> UnreadableInput:
        return UnreadableInput(f"line {self.line}: {reason}.")


@dataclass
class Scope:
    ports: list[str] = field(default_factory=list)
    elements: list[Card] = field(default_factory=list)
    parameters: dict[str, str] = field(default_factory=dict)
    models: dict[str, Card] = field(default_factory=dict)
    subcircuits: dict[str, "Scope"] = field(default_factory=dict)
    parent: "Scope | None" = None

    def outwards(self) -> Iterator["Scope"]:
        yield self
        yield from self.parent.outwards() if self.parent else ()


@dataclass
class Deck:
    top: Scope = field(default_factory=Scope)
    global_nets: set[str] = field(default_factory=set)
    initial_volts: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


def arguments(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """The plain arguments and the `key=value` ones, with brackets and commas as mere spacing."""
    found = _ARGUMENT.findall(" ".join(words))
    keyed = dict(word.lower().split("=", 1) for word in found if "=" in word)
    return [word for word in found if "=" not in word and word.lower() != "params:"], keyed


def _cards(text: str) -> list[Card]:
    cards: list[Card] = []
    for number, line in enumerate(text.splitlines(), 1):
        code, *comment = _COMMENT.split(line.strip(), maxsplit=1)
        if code.startswith("+") and cards:
            cards[-1].text += " " + code[1:]
        elif code and code[0] not in "*#":
            note = comment[0].strip() if comment else ""
            cards.append(Card(number, code, note.removeprefix(ANNOTATION) * note.startswith(ANNOTATION)))
    return cards


def read_deck(text: str) -> Deck:
    deck, in_control = Deck(), False
    scope = deck.top
    for card in _cards(text):
        if card.text[0] != ".":
            scope.elements += [] if in_control else [card]
            continue
        command, *words = card.words()
        command, name = command.lower(), words[0].lower() if words else ""
        if command in (".control", ".endc"):
            in_control = command == ".control"
            deck.left_out.append(".control")
        elif command == ".end":
            break
        elif command == ".subckt":
            ports, defaults = (
                [w for w in words[1:] if "=" not in w and w.lower() != "params:"],
                arguments(words)[1],
            )
            scope.subcircuits[name] = Scope(ports, parameters=defaults, parent=scope)
            scope = scope.subcircuits[name]
        elif command == ".ends":
            scope = scope.parent or scope
        elif command in (".param", ".params"):
            pairs = re.findall(r"(\w+)\s*=\s*(.+?)(?=[\s,]+\w+\s*=|\s*$)", card.text.lower())
            scope.parameters |= dict(pairs)
        elif command == ".model":
            scope.models[name] = card
        elif command == ".ic":
            deck.initial_volts |= {net.lower(): word for net, word in _INITIAL.findall(card.text)}
        elif command == ".if":
            raise card.error(".if is not supported; keep just the branch that you want")
        elif command == ".global":
            deck.global_nets |= {word.lower() for word in words}
        elif command not in _CHANGES_NO_CIRCUIT:
            deck.left_out.append(command)
    if scope is not deck.top:
        raise UnreadableInput("a .subckt has no .ends.")
    return deck
