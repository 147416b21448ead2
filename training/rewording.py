"""Vary the phrasings, so that the question network learns their sense and not their names or spelling."""

import re
from collections import defaultdict
from dataclasses import replace
from random import Random

from ..agent.frames import Span
from .phrasings import Phrasing

_TARGETS = frozenset(
    "of to from owner seen set remove short flip restore solve join split across inline except charged".split()
)
_NETS = "a b c d e g x y z n1 n2 2 3 in out mid top inv fb vcc vdd ref tap sum p A B".split()
_NETS += "left right reg sense noninv led load bias".split()
_SUBSCRIPTS = "1 2 3 12 1 2 L f F s S E C B D G ref in load b1 e2 x 3a P1 N2".split()
_OWN_SENSE = re.compile(
    r"(?i)voltage|current|power|ance\b|which|grounded|earthed|^[|(]?[viupzx]\w{0,5}\b(?<!in)(?<!it)"
)
_OPENINGS = "ok,|ok so|hi,|hey|quick question:|please,|hmm|right,|one more thing:|sorry to ask, but|Q3.|so".split("|")
_CLOSINGS = "thanks|pls|please|thx|for my homework|if you can|in this circuit|here|I need it for my report".split("|")
_JOINS = "? |? |? |? Also, |? And |, and | and |. Also |; |\n|, also |. Then ".split("|")
_UNSPLIT = frozenset("again edit undo reset greeting help offtopic vague unsupported steps".split())


def _shape(span: Span, intent: str) -> tuple[str, ...]:
    """Spans of one shape can stand in for one another."""
    if span.role not in _TARGETS:
        return (
            span.role,
            intent if span.role in ("guess", "level", "aside") or intent == "parameter" else "",
            str(span.text.islower() and not span.text[0].isdigit()),
        )
    if _OWN_SENSE.search(span.text):
        return span.role, intent, re.sub(r"\W.*|\d.*", "", span.text.lower())[:1], str(" " in span.text)
    if re.match(r"(?i)(the|node|net) |\w+'s ", span.text):
        return "phrase", str(span.text.endswith("s") and "'" not in span.text)
    return ("name",) if re.fullmatch(r"[A-Za-z]{1,2}\d+", span.text) else (span.role, intent, str(" " in span.text))


def _mistyped(word: str, chance: Random) -> str:
    at = chance.randrange(1, len(word) - 1)
    start, this, following, end = word[:at], word[at], word[at + 1], word[at + 2 :]
    return (
        start
        + chance.choice((following, following + this, this * 2 + following, chance.choice("aeiou") + following))
        + end
    )


class Reworder:
    def __init__(self, phrasings: list[Phrasing]) -> None:
        self.alike = defaultdict(list)
        for phrasing in phrasings:
            for span in phrasing.frame.spans:
                self.alike[_shape(span, phrasing.intents[0])].append(span.text)

    def _span(self, span: Span, intent: str, chance: Random) -> str:
        text = span.text
        if span.role not in ("", "factor", "aside") and chance.random() < 0.4:
            text = chance.choice(self.alike[_shape(span, intent)])
        if span.role in _TARGETS and chance.random() < 0.5:
            text = re.sub(r"\b([RCLDQM])\d+\b", lambda name: name[1] + chance.choice(_SUBSCRIPTS), text)
            text = re.sub(r"(?<=node )\w+$|(?<=V\()\w+|^(?:[abcxy]|out|mid|n\d)$", lambda _: chance.choice(_NETS), text)
        return re.sub(r"[a-z]{5,}", lambda w: _mistyped(w[0], chance) if chance.random() < 0.035 else w[0], text)

    def reworded(self, phrasing: Phrasing, chance: Random) -> Phrasing:
        pieces = [Span(piece.role, self._span(piece, phrasing.intents[0], chance)) for piece in phrasing.pieces]
        if chance.random() < 0.3 and not pieces[-1].role:
            pieces[-1] = Span("", pieces[-1].text.rstrip("?.! ") + chance.choice(("", "", "?")))
        if chance.random() < 0.06:
            pieces = [Span(p.role, p.text if p.role else re.sub(r"(?i)\bthe |[,:]", " ", p.text)) for p in pieces]
        opening = [Span("", f"{chance.choice(_OPENINGS)} ")] * (chance.random() < 0.06)
        closing = [Span("", f" {chance.choice(_CLOSINGS)}")] * (chance.random() < 0.06)
        return replace(phrasing, pieces=(*opening, *pieces, *closing))


def can_be_joined(phrasing: Phrasing) -> bool:
    return phrasing.intents[0] not in _UNSPLIT and not re.search(r"[.?;] ", phrasing.text) and len(phrasing.text) < 70


def leading_to_another(phrasing: Phrasing, chance: Random) -> tuple[Phrasing, Span]:
    """The phrasing as the first of two questions, and the words that open the second."""
    mark, opening = re.split(r"(?<=[?.,;])|(?=\s)", chance.choice(_JOINS), maxsplit=1)
    *most, last = phrasing.pieces
    ending = [last, Span("", mark)] if last.role else [Span("", last.text.rstrip("?.! ") + mark)]
    return replace(phrasing, pieces=(*most, *ending)), Span("", opening)
