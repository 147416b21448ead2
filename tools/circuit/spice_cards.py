"""Split a SPICE file into cards, and sort them into scopes: the top level and each subcircuit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..errors import UnreadableInput

ANNOTATION = "wiresight:"
"""Starts a comment that holds what SPICE cannot say about the card, such as "this resistor is a lamp"."""
_COMMENT = re.compile(r";|\s\$(?![Gg]_)|\s//\s")
_WORD = re.compile(r"(?:\{[^}]*\}|'[^']*'|\S)+")
_ARGUMENT = re.compile(r"(?:\{[^}]*\}|'[^']*'|[^\s(),])+")
_ASSIGNMENT = re.compile(r"\b(\w+)=(.+?)(?=[ ,]+\w+=(?!=)|$)")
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
        text = re.sub(r"(?i)(?<=\s)params:", " ", self.text) if ":" in self.text else self.text
        if "=" in text:
            text = re.sub(r' ?= ?("[^"]*")?', lambda found: "=" + "quoted" * bool(found[1]), " ".join(text.split()))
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
        scope = self
        while scope:
            yield scope
            scope = scope.parent


@dataclass
class Deck:
    top: Scope = field(default_factory=Scope)
    global_nets: set[str] = field(default_factory=set)
    initial: list[Card] = field(default_factory=list)
    """The `.ic` cards."""
    left_out: list[str] = field(default_factory=list)


def unkeyed(words: list[str]) -> list[str]:
    return [word for word in words if "=" not in word]


def arguments(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """The plain arguments and the `key=value` ones, with brackets and commas as mere spacing."""
    found = _ARGUMENT.findall(" ".join(words))
    keyed = dict(word.lower().split("=", 1) for word in found if "=" in word)
    return unkeyed(found), keyed


def unbracketed(words: list[str]) -> list[str]:
    """Some tools put an element's nets in brackets."""
    if not words or words[0][0] != "(":
        return words
    return _WORD.findall(re.sub(r"^\((.*?)\)(?!\S)", r"\1", " ".join(words)))


def ports_of(words: list[str]) -> list[str]:
    return unbracketed(unkeyed(words))


def _cards(text: str) -> list[Card]:
    cards: list[Card] = []
    for number, line in enumerate(text.replace("\x1a", "").splitlines(), 1):  # old model files end in DOS's mark
        code, *comment = _COMMENT.split(line.strip(), maxsplit=1)
        if code.startswith("+") and cards:
            cards[-1].text += " " + code[1:]
        elif code and code[0] not in "*#":
            note = comment[0].strip() if comment else ""
            cards.append(Card(number, code, note.removeprefix(ANNOTATION) * note.startswith(ANNOTATION)))
    return cards


def read_deck(text: str) -> Deck:
    deck, in_control = Deck(), False
    scope, opened = deck.top, []
    for card in _cards(text):
        if card.text[0] != ".":
            scope.elements += [] if in_control else [card]
            continue
        command, *words = card.words()
        command, name = command.lower(), words[0].lower() if words else ""
        if command in (".control", ".endc"):
            in_control = command == ".control"
            deck.left_out.append(".control")
        elif in_control:
            continue
        elif command == ".end":
            break
        elif command == ".subckt":
            scope.subcircuits[name] = Scope(ports_of(words[1:]), parameters=arguments(words)[1], parent=scope)
            scope, opened = scope.subcircuits[name], [*opened, card]
        elif command == ".ends":
            scope, opened = scope.parent or scope, opened[:-1]
        elif command in (".param", ".params"):
            text = " ".join(words).lower()
            # LTspice lets `=` be left out.
            scope.parameters |= _ASSIGNMENT.findall(text) or [(name, text[len(name) :].strip())] * (len(words) > 1)
        elif command == ".model":
            scope.models[name] = card
        elif command == ".ic":
            deck.initial += [card] if scope is deck.top else []
            deck.left_out += [] if scope is deck.top else [".ic in a subcircuit"]
        elif command == ".if":
            raise card.error(".if is not supported; keep just the branch that you want")
        elif command == ".global":
            deck.global_nets |= {word.lower() for word in words}
        elif command not in _CHANGES_NO_CIRCUIT:
            deck.left_out.append(command)
    if opened:
        raise opened[-1].error("this .subckt has no .ends")
    return deck
