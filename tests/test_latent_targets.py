import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from wiresight.evals.tasks import Question
from wiresight.tools.circuit import Circuit, Part
from wiresight.training.mllm.experts import aligned
from wiresight.training.mllm.logic_mask import SIDE, logic_mask, mask_for, patch_order, pooled
from wiresight.training.mllm.targets import Fusion, latent_targets, sameness


def mask_of(*rows):
    """R is the root, - a wire, and a and b are parts that it reaches."""
    grid = np.array([list(row) for row in rows])
    return logic_mask(grid == "R", grid == "-", [grid == "a", grid == "b"])


def test_the_mask_rises_from_the_root_along_the_wire_to_each_part():
    [row] = mask_of(".RR----aab")
    assert row[:7].tolist() == [0, 1, 1, 2.25, 2.5, 2.75, 3]
    assert row[7:].tolist() == approx([10 / 3, 10 / 3, 11 / 3])


def test_distance_is_along_the_wire_and_not_across_the_page():
    mask = mask_of(
        "R--.",
        "...-",
        "---.",
    )
    assert (mask * 6).round().tolist() == [[6, 13, 14, 0], [0, 0, 0, 15], [18, 17, 16, 0]]


def test_branches_are_followed_together_and_a_wire_joined_by_a_label_comes_last():
    assert (mask_of("--R-..--")[0] * 3).round().tolist() == [8, 7, 3, 7, 0, 0, 9, 9]


def test_patches_are_ordered_by_their_greatest_value_and_the_background_is_dropped():
    mask = np.array([[0, 0, 0, 3.5, 0, 0], [2.2, 2.9, 1, 0, 0, 0], [0, 0, 0, 0, 0, 1], [2.1, 0, 0, 0, 1, 1]], "f")
    assert patch_order(mask, (2, 3)).tolist() == [5, 3, 0, 1]
    assert patch_order(mask, (2, 3), ordered=False).tolist() == [0, 1, 3, 5]


def test_pooling_averages_runs_and_repeats_a_short_sequence():
    column = torch.arange(8.0)[:, None]
    assert pooled(column, 4).flatten().tolist() == [0.5, 2.5, 4.5, 6.5]
    assert pooled(column[:5], 2).flatten().tolist() == [1, 3]
    assert pooled(column[:2], 4).flatten().tolist() == [0, 0, 1, 1]


def test_alignment_gives_a_row_for_each_patch_in_reading_order():
    features = torch.tensor([[[1.0, 2], [3, 4]], [[5, 6], [7, 8]]])
    assert aligned(features, (2, 2)).tolist() == [[1, 5], [2, 6], [3, 7], [4, 8]]
    assert aligned(features, (1, 1)).tolist() == [[2.5, 6.5]]


def test_a_question_is_masked_from_its_root_through_only_its_own_nets():
    def resistor(name, left, a, b):
        return Part(name=name, kind="resistor", pins={"a": a, "b": b}, box=(left, 110, left + 30, 140))

    parts = resistor("R1", 10, "x", "y"), resistor("R2", 150, "y", "z"), resistor("R3", 215, "z", "w")
    circuit = Circuit(parts=parts, wires={"y": [[(40, 128), (150, 128)]], "z": [[(180, 128), (215, 128)]]})
    line = mask_for(Question("identification", "", "", "R1", ("R2",)), circuit, (256, 256))[SIDE // 2]
    assert line[12] == 1 and 2 < line[30] < line[60] < 3 < line[82]
    assert not line[95:].any()


@given(st.integers(0, 10**6))
def test_any_mask_keeps_to_its_bands_and_any_order_rises(seed):
    regions = np.random.default_rng(seed).integers(0, 4, (8, 12))
    mask = logic_mask(regions == 1, regions == 2, [regions == 3])
    assert np.array_equal(np.ceil(mask), np.choose(regions, [0, 1, 3, 4]))
    greatest = mask.reshape(4, 2, 4, 3).max((1, 3)).flatten()
    assert greatest[patch_order(mask, (4, 4))].tolist() == sorted(greatest[greatest > 0])


def test_learnt_targets_do_not_collapse_towards_a_constant_state():
    torch.manual_seed(0)
    fusion, state = Fusion(8, {"wires": 4}), torch.randn(8, requires_grad=True)
    tokens, expertise = torch.randn(48, 8) + 5, {"wires": torch.rand(48, 4)}
    optimiser = torch.optim.Adam([state, *fusion.parameters()], 0.03)
    for _ in range(200):
        fused, lost = fusion(tokens, expertise)
        targets = latent_targets(fused.split(4), 2).flatten(0, 1)
        likeness = torch.cosine_similarity(state, targets).mean()
        optimiser.zero_grad()
        (0.6 * (1 - likeness) + lost + sameness(targets)).backward()
        optimiser.step()
    assert targets.mean(0).tolist() == approx([0] * 8, abs=1e-5)
    assert likeness < 0.3 and (spread := torch.linalg.svdvals(targets))[5] > 0.1 * spread[0]
