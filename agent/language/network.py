"""Read a message with the question network: each question's likely intents, its flags, and its spans."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from ... import weights
from ...tools.circuit import KINDS, Circuit
from ...tools.circuit.values import normalised
from ..frames import FLAGS, INTENTS, ROLES, WORD, Span

MAX_PIECES = 160
_NUMBER = re.compile(r"(?<![\d.])(?!0(?![\d.]))\d+(?:[.,]\d+)*")
_UNIT = re.compile(r"(?i)[kmµμun]?(hz|s|v|f|h|w|Ω)|[mµμu]a|(?-i:A)|ohms?|volts?|%|°")
_NOTHING_SAID = re.compile(r"(?i)(\W|\b(the|an|of|t|s|at|dc|bias|quiescent|operating|q(?=.point|-$)|(?<!^)point)\b)*")
_USUAL_NAME = re.compile(r"(?i)[a-z]{1,2}\d*|v(in|out|cc|dd|ss|ee|ref)|[rc](in|out|load)|gnd")
_ASIDE = 1 + ROLES.index("aside")
_SWITCH_COST = 0.8


@dataclass(frozen=True)
class Reading:
    text: str
    intents: list[tuple[str, float]]
    """The likeliest few, each with its chance."""
    second: str | None
    flags: frozenset[str]
    spans: list[list[tuple[Span, float]]]
    """For each stretch of marked words, its likeliest roles. The role "" means that it changes nothing."""
    plain_words: list[str]
    """Those that the network took for neither a span nor an aside."""
    asides: list[str]


@cache
def _tokenizer() -> Any:
    from tokenizers import BertWordPieceTokenizer

    return BertWordPieceTokenizer(str(weights.FOLDER / "question-words.txt"))


def pieces_of(words: list[str]) -> tuple[list[int], list[int]]:
    """The network's input, and where each word starts in it. It sees every number but zero as 5."""
    shown = [_NUMBER.sub("5", normalised(word)).replace("Ω", " ohm") for word in words]
    coded = _tokenizer().encode(shown, is_pretokenized=True)
    starts = {word: at for at, word in reversed(list(enumerate(coded.word_ids))) if word is not None}
    return coded.ids, [starts.get(word, 0) for word in range(len(words))]


def _stand_ins(text: str, circuit: Circuit) -> dict[str, str]:
    """The network cannot know that Q_SW is a part or mixOut a net, so it is shown a usual name in their place."""
    said = {word.lower() for word in WORD.findall(text) if word[0].isalpha() and not _USUAL_NAME.fullmatch(word)}

    def is_odd(name: str) -> bool:
        return name.lower() in said and _tokenizer().token_to_id(name.lower()) is None

    nets = {name.lower(): "n5" for name in [*circuit.nets, *circuit.net_labels] if is_odd(name)}
    return nets | {p.name.lower(): f"{KINDS[p.kind].prefix}5" for p in circuit.parts if is_odd(p.name)}


def _softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def _is_tied(words: list[str], at: int) -> bool:
    """Whether a word must share the role of the one before it, as a unit does its number's."""
    before = words[at - 1]
    return (
        bool(before[-1].isdigit() and _UNIT.fullmatch(words[at]))
        or before == "'"
        or words[max(0, at - 2) : at] in (["t", "="], ["f", "="])
    )


def _likeliest_roles(words: list[str], chances: np.ndarray) -> list[int]:
    """Viterbi, with a cost for each change of role, so that a phrase is not cut into scraps."""
    scores, ways = np.log(chances[0] + 1e-9), []
    for at in range(1, len(words)):
        switched = scores.max() - (np.inf if _is_tied(words, at) else _SWITCH_COST)
        ways.append(np.where(scores >= switched, np.arange(len(scores)), scores.argmax()))
        scores = np.maximum(scores, switched) + np.log(chances[at] + 1e-9)
    roles = [int(scores.argmax())]
    for way in reversed(ways):
        roles.append(int(way[roles[-1]]))
    return roles[::-1]


def _spans(
    text: str, words: list[re.Match[str]], roles: list[int], chances: np.ndarray, begins: np.ndarray
) -> list[list[tuple[Span, float]]]:
    plain, runs, found = [word[0] for word in words], [], []
    for at, role in enumerate(roles):
        # "The volume pot Rvol" is one thing, but "R1 R2" are two.
        is_cut = at and begins[at, role - 1] and not _is_tied(plain, at) and plain[at - 1].lower() not in ("the", "a")
        is_cut = is_cut and not (
            plain[at - 1].isalpha() and plain[at - 1].islower() and len(plain[at - 1]) > 2 and len(runs[-1]) > 1
        )
        if at and roles[at - 1] == role and not (role and is_cut):
            runs[-1].append(at)
        else:
            runs.append([at])
    for run in runs:
        said = text[words[run[0]].start() : words[run[-1]].end()]
        said = said if said.count("(") == said.count(")") else said.strip("() ").partition("(")[0]
        if (
            roles[run[0]]
            and not _NOTHING_SAID.fullmatch(said)
            or said in ("+", "-", "t", "s", "S", "T")
            and roles[run[0]]
        ):
            mean = chances[[at for at in run if plain[at].isalnum()] or run].mean(axis=0)
            likeliest = dict.fromkeys([roles[run[0]], *np.argsort(-mean)[:2].tolist()])
            found.append([(Span(("", *ROLES)[role], said.strip(" ,")), float(mean[role])) for role in likeliest])
    return found


def _read(text: str, stand_ins: dict[str, str], may_split: bool) -> list[Reading]:
    words = list(WORD.finditer(text))
    pieces, starts = pieces_of([stand_ins.get(word[0].lower(), word[0]) for word in words])
    intents, seconds, flags, tags, breaks = (out[0] for out in weights.run("question", pieces=np.array([pieces])))
    cuts = [
        word.start() for word, start in zip(words[1:], starts[1:], strict=True) if may_split and breaks[start] > 0.5
    ]
    if cuts:
        questions = (text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
        return [reading for question in questions for reading in _read(question, stand_ins, False)]
    by_tag, by_intent = _softmax(tags[starts]), _softmax(intents)
    firsts, insides = by_tag[:, 1::2], by_tag[:, 2::2]
    chances = np.column_stack([by_tag[:, 0], firsts + insides])
    is_aside = chances[:, _ASIDE] > chances[:, 0]
    chances[:, 0] += chances[:, _ASIDE]
    chances[:, _ASIDE] = 0
    roles = _likeliest_roles([word[0] for word in words], chances)
    plain_words, asides = ([w[0] for w in compress(words, np.equal(roles, 0) & sort)] for sort in (~is_aside, is_aside))
    return [
        Reading(
            text,
            [(INTENTS[at], float(by_intent[at])) for at in np.argsort(-by_intent)[:3]],
            INTENTS[seconds.argmax() - 1] if seconds.argmax() else None,
            frozenset(np.array(FLAGS)[flags > 0].tolist()),
            _spans(text, words, roles, chances, firsts > insides),
            plain_words,
            asides,
        )
    ]


def read_message(text: str, circuit: Circuit) -> list[Reading] | None:
    """One reading for each question in it. None where it is too long."""
    text = re.sub(r"(?<=\)) minus (?=[Vv]\()", " - ", text)
    return None if len(pieces_of(WORD.findall(text))[0]) > MAX_PIECES else _read(text, _stand_ins(text, circuit), True)
