"""The built-in planner: from a linked question to tool calls.

A reading fits only if it explains every word and every mention. Otherwise the planner asks back, so that
"the current through R1 at 1 kHz" is never answered as "the current through R1".
"""

import re

from ..tools.circuit import GROUND
from ..tools.circuit.names import listed
from ..tools.circuit.values import Quantity
from .mentions import Mention, Token, Unclear
from .question import Question
from .readings import READINGS
from .targets import Target
from .toolbox import Call, Upload

_SENTENCE_BREAK = re.compile(
    r"(?<=[?;!])\s*|(?<=\.)\s+|\n+|(?:,\s*|,?\s+and\s+)(?=(?:what|how|which|is|are|does)\b\s)", re.IGNORECASE
)
HELP = (
    "I can count and identify parts, say what is connected, in series or in parallel, check the wiring, compare two"
    " circuits, give the netlist, and work out DC voltages, currents and power."
    " The command `wiresight simulate` runs other analyses."
)


class OutOfScope(Exception):
    """Nothing in the question is something that the tools do."""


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
    slots = [at for at in slots if len(slots) == 1 or last[at] != Mention("target", Target(net=GROUND))]
    if len(slots) != 1 or not set(q.words) & {"through", "across", "at"} <= set(last):
        raise Unclear("What would you like to know about it? Please ask the question in full.")
    return Question([fresh[0] if at == slots[0] else token for at, token in enumerate(last)], q.circuit)


def _calls(q: Question) -> list[Call]:
    words = set(q.words)
    cued = [(vocabulary, reading) for cues, vocabulary, reading in READINGS if not cues or cues & words]
    for vocabulary, reading in cued:
        if words <= vocabulary and not q.mentions("value") and (calls := reading(q)):
            return calls
    if len(words) == len(set(q.tokens)) and len(cued) == sum(not cues for cues, _, _ in READINGS):
        raise OutOfScope(f"That is not something I can work out. {HELP}")
    known = frozenset().union(*(vocabulary for _, vocabulary, _ in READINGS))
    if unknown := [f"“{word}”" for word in dict.fromkeys(q.words) if word not in known]:
        raise Unclear(f"I cannot take {listed(unknown[:4], 'or')} into account, so I will not guess. {HELP}")
    raise Unclear(f"I am not sure what you are asking. Could you put it another way? {HELP}")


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
