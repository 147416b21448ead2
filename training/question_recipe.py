"""Fine-tune a small sentence encoder to give a message's intent and flags, and each word's role."""

from dataclasses import replace
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import BertModel

from ..agent.frames import FLAGS, INTENTS, TAGS, WORD
from ..agent.language.network import pieces_of
from ..tools.parser.arrays import Array
from .loop import Recipe
from .phrasings import Phrasing
from .rewording import Reworder, can_be_joined, leading_to_another

BASE = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH_WORDS, _SKIP = 420, -100


class QuestionNetwork(nn.Module):
    """From (N, L) word pieces: the intent, a second one (0 for none), the flags, each piece's tag, and whether
    another question starts there."""

    def __init__(self, encoder: BertModel) -> None:
        super().__init__()
        self.encoder, width = encoder, encoder.config.hidden_size
        encoder.embeddings.word_embeddings.requires_grad_(False)
        self.head_attends = nn.Linear(width, 1)
        self.head_whole = nn.Linear(2 * width, 2 * len(INTENTS) + 1 + len(FLAGS))
        self.head_words = nn.Linear(width, len(TAGS) + 1)

    def forward(self, pieces: Tensor) -> tuple[Tensor, ...]:
        padding = (pieces == 0)[..., None].float() * -1e4
        states = self.encoder.encoder(self.encoder.embeddings(pieces), padding.transpose(1, 2)[:, None])[0]
        attended = ((self.head_attends(states) + padding).softmax(1) * states).sum(1)
        whole = self.head_whole(torch.cat([attended, (states + padding).amax(1)], 1))
        words = self.head_words(states)
        return *whole.split([len(INTENTS), len(INTENTS) + 1, len(FLAGS)], 1), words[..., 1:], words[..., 0] - 4


def _tagged(phrasing: Phrasing) -> tuple[list[str], list[int]]:
    roles = [(piece.role, at) for at, piece in enumerate(phrasing.pieces) for _ in piece.text]
    words = list(WORD.finditer(phrasing.text))
    owners = [roles[word.start()] for word in words]
    edges = ("inside" if at and owner == owners[at - 1] else "first" for at, owner in enumerate(owners))
    return [w[0] for w in words], [
        TAGS.index(f"{e} {role}") if role else 0 for e, (role, _) in zip(edges, owners, strict=True)
    ]


def _sample(questions: list[Phrasing]) -> list[Array]:
    tagged, first = [_tagged(question) for question in questions], questions[0]
    pieces, starts = pieces_of([word for words, _ in tagged for word in words])
    tags, breaks = np.full(len(pieces), _SKIP), np.zeros(len(pieces), np.float32)
    tags[starts] = [tag for _, own in tagged for tag in own]
    breaks[[starts[at] for at in np.cumsum([len(words) for words, _ in tagged])[:-1]]] = 1
    intents = [INTENTS.index(first.intents[0]), sum(INTENTS.index(second) + 1 for second in first.intents[1:])]
    flags = np.isin(FLAGS, list(first.flags)).astype(np.float32)
    return [np.array(pieces), np.array(intents if len(questions) == 1 else [_SKIP] * 2), flags, tags, breaks]


def _losses(
    given: tuple[Tensor, ...], intents: Tensor, flags: Tensor, tags: Tensor, breaks: Tensor
) -> dict[str, Tensor]:
    count, single = len(intents), (intents[:, :1] != _SKIP).float()
    return {
        "intent": cross_entropy(given[0], intents[:, 0], reduction="sum", label_smoothing=0.02) / count,
        "second": cross_entropy(given[1], intents[:, 1], reduction="sum") / count,
        "flags": binary_cross_entropy_with_logits(given[2], flags, single, reduction="sum") / count,
        "tags": 0.4 * cross_entropy(given[3].transpose(1, 2), tags, reduction="sum") / count,
        "breaks": binary_cross_entropy_with_logits(given[4], breaks, (tags != _SKIP).float(), reduction="sum") / count,
    }


def _optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    learnt = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    groups = ([w for name, w in learnt.items() if name.startswith("head") == is_head] for is_head in (False, True))
    return [torch.optim.AdamW(group, rate, fused=True) for group, rate in zip(groups, (2e-4, 2e-3), strict=True)]


def recipe(phrasings: list[Phrasing], encoder: BertModel) -> Recipe:
    reworder, by_length = Reworder(phrasings), sorted(phrasings, key=lambda phrasing: len(phrasing.text))
    joinable = list(filter(can_be_joined, phrasings))
    shares = np.cumsum([len(phrasing.text) + 10 for phrasing in by_length]).tolist()  # long ones fill batches sooner

    def several(chance: Random) -> list[Phrasing]:
        questions = [reworder.reworded(p, chance) for p in chance.choices(joinable, k=chance.choice((2, 2, 2, 3)))]
        for at in range(len(questions) - 1):
            questions[at], opening = leading_to_another(questions[at], chance)
            questions[at + 1] = replace(questions[at + 1], pieces=(opening, *questions[at + 1].pieces))
        return questions

    def batch(chance: Random) -> list[Array]:
        middle = chance.choices(range(len(by_length)), cum_weights=shares)[0]
        alike, samples = by_length[max(0, middle - 300) : middle + 300], []
        while sum(len(sample[0]) for sample in samples) < _BATCH_WORDS:
            is_several = len(by_length[middle].text) > 75 and chance.random() < 0.25
            samples.append(
                _sample(several(chance) if is_several else [reworder.reworded(chance.choice(alike), chance)])
            )
        length = max(len(sample[0]) for sample in samples)

        def padded(column: int, filler: int) -> Array:
            return np.stack([np.pad(s[column], (0, length - len(s[column])), constant_values=filler) for s in samples])

        return [padded(0, 0), *(np.stack([s[n] for s in samples]) for n in (1, 2)), padded(3, _SKIP), padded(4, 0)]

    network = QuestionNetwork(encoder)
    nn.init.constant_(network.head_whole.bias[-len(FLAGS) :].detach(), -4)
    return Recipe(network.train(), batch, _losses, _optimisers)
