"""Choose among the frames that the network finds possible, by which of them make sense in this circuit.

It asks back where two that make sense would be answered differently, or where a name or a number in the message is
left unexplained, so that "the current through R1 at 1 kHz" is never answered as "the current through R1".
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

from ...tools.circuit import Circuit
from ...tools.circuit.names import listed
from ...tools.errors import WiresightError
from ..frames import Frame, Span
from ..memory import Memory, Upload
from ..targets import Unclear
from .loose_words import is_news, left_over, unexplained
from .network import Reading
from .planner import OutOfScope, plan, question_calls
from .repairs import repaired

_POSSIBLE, _LEAST, _CLEAR_SHARE, _MOST_TRIED = 0.04, 0.1, 0.7, 12
_SUBJECTS = "of", "to", "from", "seen", "kind", "owner", "solve"
_QUANTITY = re.compile(r"(?i)(?<!early )(?<!threshold )\b(voltage|current|power)\b(?! (?:source|supply|divider|gain))")
_READINGS = {
    "connected": "whether things are connected", "neighbours": "what is connected to something",
    "between": "what lies between two places", "series": "what is in series", "parallel": "what is in parallel",
    "parts": "a list or count of parts", "identify": "the kind of a part", "name": "the name of a part",
    "value": "a part's written value", "again": "the last question again", "edit": "a change to the circuit",
    "open_voltage": "the Thévenin voltage", "thevenin": "the Thévenin equivalent", "quality": "the Q factor",
    "describe": "a summary", "check": "a check of the wiring", "undo": "a change taken back",
    "reset": "all changes taken back",
} | dict.fromkeys(("help", "greeting", "vague", "unsupported", "offtopic"), "something else")  # fmt: skip


def _likely_intents(reading: Reading) -> dict[str, float]:
    """A message that names just one of voltage, current and power seldom asks for another, or for a parameter."""
    named = {match.lower() for match in _QUANTITY.findall(reading.text)}
    against = {"voltage", "current", "power", "parameter", "again"} - named if len(named) == 1 else set()
    is_open = named & {intent for intent, chance in reading.intents if chance > 0.1}
    weighed = {i: chance * (0.1 if is_open and i in against else 1) for i, chance in reading.intents}
    scale = sum(chance for _, chance in reading.intents) / sum(weighed.values())
    return {intent: chance * scale for intent, chance in weighed.items() if chance * scale > _POSSIBLE}


def _candidates(reading: Reading, likely: dict[str, float], circuit: Circuit) -> Iterator[tuple[float, Frame]]:
    options: list[list[tuple[Span, float]]] = [
        [
            (s, c)
            for at, (s, c) in enumerate(roles)
            if not at or c > _POSSIBLE and (s.role or not is_news(s.text, circuit))
        ]
        for roles in reading.spans
    ]
    shakiest = sorted(range(len(options)), key=lambda at: options[at][0][1])[:4]
    options = [roles if at in shakiest else roles[:1] for at, roles in enumerate(options)]
    has_subject = any(roles[0][0].role == "of" for roles in options)
    for (intent, chance), *spans in product(likely.items(), *options):
        intents = dict.fromkeys(filter(None, (str(intent), reading.second)))
        marked = tuple(span for span, _ in spans if isinstance(span, Span) and span.role)
        if not has_subject or any(span.role in _SUBJECTS for span in marked):  # or a default would be answered
            yield chance * math.prod(own for _, own in spans), Frame(tuple(intents), reading.flags, marked)


def _outcome(frame: Frame, upload: Upload, memory: Memory) -> str:
    """What the frame would do. Raises WiresightError where it makes no sense."""
    try:
        corrections, question = plan(frame, upload.circuit, memory)
    except OutOfScope as refusal:
        return str(refusal)
    edited = upload.edited(*(edit for call in corrections for edit in call.arguments.get("edits", ())))
    calls = repr([*corrections, *(question_calls(question, edited.circuit, memory) if question else ())])
    return calls.replace("open_voltage", "thevenin") + repr(frame.texts("guess"))


def _unsure(first: Frame, second: Frame) -> Unclear:
    if first.intents[0] != second.intents[0] or not (differing := set(first.spans) ^ set(second.spans)):
        readings = (_READINGS.get(f.intents[0], f"the {f.intents[0].replace('_', ' ')}") for f in (first, second))
        return Unclear(f"I am not sure what you are asking. Do you want {listed(dict.fromkeys(readings), 'or')}?")
    return unexplained(min(span.text for span in differing))


def _comes_to_the_same(best: Frame, rival: Frame, rehearse: Callable[[Frame], object]) -> bool:
    """Or the rival comes to nothing. Then there is no need to ask which was meant."""
    values = []
    with suppress(WiresightError):
        for frame in (best, rival):
            values.append(rehearse(frame))
    return bool(values and values[0]) and values[0] == values[-1] and (len(values) > 1 or best.intents == rival.intents)


def likeliest_frame(reading: Reading, upload: Upload, memory: Memory, rehearse: Callable[[Frame], object]) -> Frame:
    """Raises Unclear, or whatever makes the likeliest frame senseless. `rehearse` gives a frame's answers, if any."""
    intents, beliefs = _likely_intents(reading), {}
    tried = sorted(_candidates(reading, intents, upload.circuit), key=lambda pair: -pair[0])[:_MOST_TRIED]
    chances, frames, failure = defaultdict(float), {}, None
    for chance, frame in tried:
        belief = intents[frame.intents[0]]
        try:
            frame = repaired(frame, reading, upload.circuit, memory.focus)
            outcome = _outcome(frame, upload, memory) if len(tried) > 1 else ""
        except WiresightError as error:
            failure = failure or error
            continue
        chances[outcome] += chance
        frames.setdefault(outcome, frame)
        beliefs.setdefault(outcome, belief)
    best, *others = sorted(chances, key=lambda outcome: -chances[outcome]) or [None]
    if best is None or chances[best] < _LEAST * (tried[0][0] if failure else 1) or failure and chances[best] < _LEAST:
        raise failure or Unclear("I am not sure what you are asking. Could you put it another way?")
    for rival in others:
        if chances[best] >= _CLEAR_SHARE * sum(chances.values()):
            break
        if not _comes_to_the_same(frames[best], frames[rival], rehearse):
            raise _unsure(frames[best], frames[rival])
        chances[best] += chances.pop(rival)
    if frames[best].intents[0] not in ("unsupported", "offtopic", "vague", "help", "greeting"):
        if beliefs[best] < 0.3:
            raise failure or _unsure(frames[best], Frame((reading.intents[1][0],)))
        if loose := left_over(reading, frames[best], upload.circuit):
            raise unexplained(loose[0])
    return frames[best]
