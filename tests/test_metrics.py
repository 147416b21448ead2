from itertools import permutations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest
from wiresight.evals.harness.detections import Curves, Found, class_of, detections, iou
from wiresight.evals.harness.figures import Share, Tally, f1, wilson
from wiresight.evals.harness.funnel import funnel
from wiresight.evals.harness.generated import count_crossings
from wiresight.evals.harness.netlists import read_nets
from wiresight.evals.harness.qa_figures import Marked
from wiresight.evals.harness.replies import choices_in
from wiresight.evals.harness.verdicts import judge
from wiresight.tools.circuit import KINDS, Circuit, Part

KEY = ("all", "right")
LAMP = (
    "battery V1 9V p=in n=0 | resistor R1 1k a=in b=mid | resistor R2 2k a=mid b=0 | led D1 - anode=mid cathode=out"
    " | resistor - - a=out b=0"
)


@pytest.fixture
def nets(saved):
    return lambda lines: next(read_nets(saved("@ a.png\n" + lines.replace("|", "\n"))))[1]


@st.composite
def circuits(draw, kinds=("resistor", "capacitor", "diode", "battery", "npn", "nmos"), most=7):
    parts = []
    for number, kind in enumerate(draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=most))):
        pins = {pin: draw(st.sampled_from("0abc")) for pin in KINDS[kind].pins}
        parts.append(Part(name=f"X{number}", kind=kind, pins=pins, value=draw(st.sampled_from([None, 1, 2]))))
    return Circuit(parts=parts)


def disguised(circuit, chance):
    names = dict(zip("abc", chance.sample("xyz", 3), strict=True))
    parts = chance.sample(circuit.parts, len(circuit.parts))
    pins = [{pin: names.get(net, net) for pin, net in part.pins.items()} for part in parts]
    return Circuit(parts=[part.changed(name=f"Y{n}", pins=pins[n]) for n, part in enumerate(parts)])


@pytest.mark.parametrize(
    ("old", "new", "dimensions", "wiring", "pairs"),
    [
        ("a=in b=mid", "a=mid b=in", "", True, (8, 0, 0)),
        ("resistor - -", "resistor R9 5k", "", True, (8, 0, 0)),
        ("battery", "voltage_source", "", True, (8, 0, 0)),
        ("R1 1k", "R1 7k", "text", True, (8, 0, 0)),
        ("R1 1k", "R7 1k", "text", True, (8, 0, 0)),
        ("led", "diode", "components", True, (8, 0, 0)),
        ("resistor R2 2k", "inductor R2 2k", "components", False, (8, 0, 0)),
        ("p=in n=0", "p=0 n=in", "terminals", True, (8, 0, 0)),
        ("=0", "=low", "terminals", True, (8, 0, 0)),
        ("anode=mid cathode=out", "anode=out cathode=mid", "terminals", False, (8, 0, 0)),
        ("a=mid b=0", "a=loose b=0", "connectivity", False, (6, 0, 2)),
        ("a=mid b=0", "a=out b=0", "connectivity", False, (6, 2, 2)),
        ("| resistor R2 2k a=mid b=0", "", "components connectivity text", False, (4, 0, 4)),
    ],
)
def test_each_slip_is_charged_to_its_own_dimension(nets, old, new, dimensions, wiring, pairs):
    verdict = judge(nets(LAMP), nets(LAMP.replace(old, new)))
    assert sorted({fault.dimension for fault in verdict.faults}) == dimensions.split()
    assert (verdict.strict, verdict.wiring) == (not dimensions, wiring)
    assert tuple(verdict.terminal_pairs.model_dump().values()) == pairs


@given(circuits(), st.integers(0, 99))
def test_order_and_net_names_do_not_count(circuit, seed):
    verdict = judge(circuit, disguised(circuit, Random(seed)))
    assert verdict.strict and verdict.wiring and not verdict.faults and not verdict.terminal_pairs.edits


@given(circuits(), st.sampled_from("0abcd"), st.integers(0, 99))
def test_strict_means_no_faults_and_every_true_pair_is_counted(circuit, net, seed):
    first = circuit.parts[0]
    moved = circuit.with_part(first.changed(pins=first.pins | {first.pin_order[0]: net}))
    verdict = judge(circuit, disguised(moved, Random(seed)))
    pairs, there = verdict.terminal_pairs, sum(len(pins) * (len(pins) - 1) // 2 for pins in circuit.nets.values())
    assert verdict.strict == (not verdict.faults) and verdict.wiring >= verdict.strict
    assert pairs.right + pairs.missed == there and min(pairs.false, pairs.missed) >= 0


@given(circuits(["resistor"], 3), circuits(["resistor"], 3))
def test_wiring_agrees_with_trying_every_naming_of_the_nets(first, second):
    def shape(circuit, names):
        return sorted(sorted(names[net] for net in part.nets) for part in circuit.parts)

    namings = [dict(zip("0abc", order, strict=True)) for order in permutations("0abc")]
    assert judge(first, second).wiring == any(shape(first, each) == shape(second, namings[0]) for each in namings)


def test_many_like_branches_with_two_values_swapped_do_not_hang(nets):
    branches = "|".join(f"resistor - {1 + n % 2}k a=t b=m{n} | capacitor - {1 + n % 2}u a=m{n} b=0" for n in range(16))
    swapped = branches.replace("1u a=m0 ", "2u a=m0 ").replace("2u a=m1 ", "1u a=m1 ")
    verdict = judge(nets(branches), nets(swapped))
    assert verdict.wiring and not verdict.strict


def test_the_funnel_stops_where_a_reading_does(nets):
    whole = nets(LAMP.replace("- - a", "R3 1k a"))
    assert funnel(whole, whole) == (dict.fromkeys(["exported", "eligible", "simulated", "correct"], True), None)
    assert list(funnel(whole, whole.with_value("R1", 5))[0].values()) == [True, True, True, False]
    steps, reason = funnel(whole, nets(LAMP))
    assert list(steps.values()) == [True, False, False, False] and "value" in reason


def test_wilson_gives_the_papers_interval():
    figure = wilson(1253, 1317)
    assert (figure.value, figure.low, figure.high) == approx((95.14, 93.84, 96.18), abs=0.005)


@given(st.integers(0, 300), st.integers(0, 300))
def test_wilson_agrees_with_scipy(right, wrong):
    figure, theirs = (
        wilson(right, right + wrong + 1),
        binomtest(right, right + wrong + 1).proportion_ci(method="wilson"),
    )
    assert (figure.low / 100, figure.high / 100) == approx(tuple(theirs), abs=1e-9)


@given(st.sets(st.integers(0, 6)), st.sets(st.integers(0, 6)))
def test_f1_is_symmetric_and_full_only_for_equal_sets(first, second):
    assert 0 <= f1(first, second) == f1(second, first) <= 1 and (f1(first, second) == 1) == (first == second)


def tally(scores, copies=1):
    return Tally.of([KEY], ((picture, [Share(KEY, score)] * copies) for picture, score in scores))


def test_the_bootstrap_resamples_pictures_and_not_questions():
    scores = [(picture, picture % 2) for picture in range(100)]
    once, tenfold = (tally(scores, copies).tables()["all"]["right"] for copies in (1, 10))
    assert (once.low, once.high) == (tenfold.low, tenfold.high) == approx((0.4, 0.6), abs=0.011)
    assert tally(scores[::-1]).tables() == tally(scores).tables()


def test_a_comparison_is_paired():
    scores = [(picture, picture % 7) for picture in range(30)]
    gain = tally((picture, score + 1) for picture, score in scores).tables(less=tally(scores))["all"]["right"]
    assert (gain.value, gain.low, gain.high) == approx((1, 1, 1))


def test_the_six_columns_their_average_and_the_squared_error():
    rows = [
        ("total_count", ["5"], ["5"], 5), ("total_count", ["20"], ["17"], 20), ("type_count", ["2"], [], 5),
        ("element_class", "A", "A", 5), ("judgement", "B", "B", 5), ("identification", "AB", "ACD", 5),
    ]  # fmt: skip
    rest = {"item": 0, "picture": "", "question": "", "answer": "", "about": [], "reply": "", "seconds": 0}
    tables = Marked.tables(
        Marked(**rest, group=parts, task=task, expected=list(true), given=list(said), right=true == said, parts=parts)
        for task, true, said, parts in rows
    )
    assert [figure.value for figure in tables["all"].values()] == approx([50, 0, 100, 100, 40, 0, 290 / 6, 4.5, 4])
    assert tables["easy"]["average"].value == approx(340 / 6) and "medium" not in tables
    assert {name: row.value for name, row in tables["hard"].items()} == {"total_count": 0, "total_count_mse": 9}


def test_mean_average_precision_by_hand():
    truths = [("resistor", (0, 0, 10, 10)), ("resistor", (20, 0, 30, 10)), ("diode", (40, 0, 50, 10))]
    boxes = [((0, 0, 10, 10), 0.9), ((0, 0, 10, 9), 0.8), ((20, 0, 30, 6.2), 0.7)]  # a hit, its double, a loose hit
    (curves := Curves()).add(detections(truths, [Found("resistor", *each) for each in boxes]))
    assert curves.mean_precisions() == approx([(51 + 50 * 2 / 3) / 101 / 2] * 3 + [51 / 101 / 2] * 7)
    assert list(map(class_of, ["diode-LED", "transistor-FET", "pnp", "junction"])) == ["diode", "fet", "bipolar", None]


BOXES = st.tuples(*[st.integers(0, 9)] * 2, *[st.integers(10, 19)] * 2)


@given(st.lists(BOXES, min_size=1, max_size=5), st.lists(BOXES, max_size=5))
def test_exact_boxes_score_in_full_whatever_is_ranked_below_them(boxes, strays):
    found = [Found("lamp", box, 0.1) for box in strays] + [Found("lamp", box, 0.9) for box in boxes]
    (curves := Curves()).add(detections([("lamp", box) for box in boxes], found))
    assert curves.mean_precisions() == [1] * 10 and all(0 < iou(boxes[0], b) == iou(b, boxes[0]) <= 1 for b in strays)


def test_a_crossing_at_a_bend_counts_once_and_a_nets_own_do_not():
    wires = {
        "a": [[(0, 5), (5, 5), (9, 5)], [(2, 0), (2, 9)]],
        "b": [[(5, 0), (5, 5), (5, 9)]],
        "c": [[(7, 0), (7, 4)]],
    }
    assert count_crossings(Circuit(parts=(), wires=wires)) == 1


QUESTIONS = {
    "total_count": "How many parts?",
    "element_class": "What is C? A. diode B. PMOS transistor C. capacitor D. op-amp",
    "judgement": "Is R1 connected to R2? A. Yes B. No",
    "identification": "What is connected to R1? A. R2 B. C1 C. R21 D. RL",
}


@pytest.mark.parametrize(
    ("task", "reply", "chosen"),
    [
        ("total_count", "I see R1 and 2 more. The final answer is: **three**.", "3"),
        ("total_count", "I cannot tell.", ""),
        ("element_class", "(b)", "B"),
        ("element_class", "Answer: D", "D"),
        ("element_class", "A PMOS transistor.", "B"),
        ("element_class", "C is an operational amplifier", "D"),
        ("element_class", "C is a resistor", ""),
        ("element_class", "B. PMOS transistor", "B"),
        ("element_class", "A diode or a capacitor", "A C"),
        ("judgement", "No.", "B"),
        ("judgement", "A resistor lies between them, so R1 is not connected to R2.", "B"),
        ("judgement", "R1 is connected to R2.", "A"),
        ("judgement", "A. Yes B. No", "A B"),
        ("judgement", "Is R1 connected to R2?", ""),
        ("identification", "<|latent_end|>We reach R2, RL. The final answer is: A, D.", "A D"),
        ("identification", "AC", "A C"),
        ("identification", "a and d", "A D"),
        ("identification", "The answer is A, B and D", "A B D"),
        ("identification", "A. R2, D. RL", "A D"),
        ("identification", "R1 is connected to R21 and RL.", "C D"),
        ("identification", "A resistor", ""),
    ],
)
def test_a_reply_is_read_leniently_but_not_generously(task, reply, chosen):
    assert choices_in(reply, task, QUESTIONS[task]) == chosen.split()


def test_open_replies_are_read_as_kinds_and_names():
    assert choices_in("It is a zener.", "element_class", "What is D1?") == ["diode"]
    assert choices_in("R1 is connected to C_1, RL and M2.", "identification", "What meets R1?") == ["c1", "m2", "rl"]


@given(st.sampled_from(list(QUESTIONS)), st.text("ABab1 ,.()RLno", max_size=20))
def test_what_comes_before_the_final_answer_never_counts(task, reply):
    marked = f"Perhaps A, or yes, or 7. The final answer is: {reply}"
    assert choices_in(marked, task, QUESTIONS[task]) == choices_in(reply, task, QUESTIONS[task])
