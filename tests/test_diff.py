from random import Random

import pytest
from circuits import AMPLIFIER, DIVIDER, chances, circuit, disguised, random_circuit, with_kind
from hypothesis import assume, given, strategies
from wiresight.tools import diff


def changes(first, second):
    return [(d.change, d.first, d.second) for d in diff(first, second).differences]


@given(chances)
def test_a_shuffled_and_renamed_copy_has_no_differences(chance):
    original = random_circuit(chance, *chance.choice([(), (["resistor"], [1.0])]))
    assert diff(original, disguised(original, chance)).same


def edited(original, edit, chance):
    part = chance.choice(original.parts)
    if edit == "removed":
        return original.without(part.name)
    if edit == "added":
        return original.with_added("resistor", chance.sample(list(original.nets), 2), 1.0)
    if edit == "value":
        assume(part.value)
        return original.with_value(part.name, 99)
    if edit == "kind":
        assume(part.kind == "resistor")
        return original.with_part(part.changed(kind="capacitor"))
    if edit == "reversed":
        assume(part.kind in ("diode", "voltage_source", "current_source"))
        return original.with_part(part.changed(pins=dict(zip(part.pin_order, part.nets[::-1], strict=True))))
    elsewhere = [net for net in original.nets if net not in part.nets]
    assume(elsewhere)
    return original.with_part(part.changed(pins=part.pins | {chance.choice(part.pin_order): chance.choice(elsewhere)}))


@pytest.mark.parametrize("edit", ["removed", "added", "value", "kind", "reversed", "pin_moved"])
@given(chances, strategies.booleans())
def test_one_edit_gives_exactly_that_edit(edit, chance, rename_parts):
    original = random_circuit(chance)
    assume(len(original.parts) > 5 and min(map(len, original.nets.values())) > 1)
    found = diff(original, disguised(edited(original, edit, chance), chance, rename_parts)).differences
    assert [difference.change for difference in found] == [edit]


def rings(*sizes):
    return circuit(" | ".join(f"R{r}_{i} n{r}_{i} n{r}_{(i + 1) % n} 1" for r, n in enumerate(sizes) for i in range(n)))


@given(chances)
def test_regular_circuits_that_colours_cannot_tell_apart(chance):
    assert diff(rings(3, 3, 6), disguised(rings(6, 3, 3), chance)).same


@pytest.mark.parametrize("shape", ["ring", "parallel", "mesh"])
def test_highly_symmetric_circuits_finish_with_the_one_edit(shape):
    lines = {
        "ring": [f"R{i} n{i} n{(i + 1) % 600} 1" for i in range(600)],
        "parallel": [f"R{i} a b 1" for i in range(600)],
        "mesh": [
            f"R{x}_{y}_{d} n{x}_{y} n{(x + d) % 14}_{(y + 1 - d) % 14} 1"
            for x in range(14)
            for y in range(14)
            for d in (0, 1)
        ],
    }
    original = circuit(" | ".join(lines[shape]))
    assert diff(original, disguised(original, Random(1))).same
    changed = disguised(original.with_value(original.parts[77].name, 2), Random(2))
    assert [d.change for d in diff(original, changed).differences] == ["value"]


SIDE = range(12)
REGULAR = {
    "ring": [f"R{i} n{i} n{(i + 1) % 300} 1" for i in range(300)],
    "torus": [
        f"R{x}_{y}_{d} n{x}_{y} n{(x + d) % 12}_{(y + 1 - d) % 12} 1" for x in SIDE for y in SIDE for d in (0, 1)
    ],
    "grid": [f"R{x}_{y}_{d} n{x}_{y} n{x + d}_{y + 1 - d} 1" for x in SIDE for y in SIDE for d in (0, 1)],
    "ladder": [f"R{i} n{i} n{i + 1} 1 | C{i} n{i + 1} 0 1" for i in range(150)],
    "memory": [f"M{x}_{y} b{y} w{x} s{x}_{y} 0 N | C{x}_{y} s{x}_{y} 0 1p" for x in SIDE for y in SIDE],
}


@pytest.mark.parametrize("shape", REGULAR)
@pytest.mark.parametrize("edit", ["pin_moved", "removed"])
def test_one_wiring_edit_is_found_in_a_large_regular_circuit_with_no_shared_names(shape, edit):
    original, chance = circuit(" | ".join(REGULAR[shape])), Random(shape)
    assert [d.change for d in diff(original, disguised(edited(original, edit, chance), chance)).differences] == [edit]


def test_several_edits_are_found_in_a_grid_whichever_circuit_comes_first():
    original, chance = circuit(" | ".join(REGULAR["grid"])), Random(3)
    changed = disguised(edited(edited(original.with_value("R5_5_0", 2), "pin_moved", chance), "added", chance), chance)
    assert sorted(d.change for d in diff(changed, original).differences) == ["pin_moved", "removed", "value"]


def test_alike_parts_are_told_apart_by_what_follows_them():
    followers = circuit(" | ".join(f"R{n} a 0 1 | F{n} b 0 R{n} {n}" for n in range(1, 40)))
    assert diff(followers, disguised(followers, Random(0))).same


def test_coupled_coils_are_compared_coil_by_coil():
    wound = "V1 a 0 1 | L1 a 0 1 | L2 b 0 4 | K1 L1 L2 1 | R1 b 0 1"
    assert diff(circuit(wound), circuit(wound.replace("L1", "Lz"))).same
    assert changes(circuit(wound), circuit(wound.replace("L2 1", "L2 0.9"))) == [("value", "K1", "K1")]
    assert changes(circuit(wound), circuit(wound.replace("L2 b 0", "L2 0 b"))) == [("reversed", "K1", "K1")]
    assert changes(circuit(wound), circuit(wound.replace("L2 1", "L2 L3 1 | L3 c 0 1"))) == [("added", None, "L3")]


def test_drain_and_source_swap_only_on_a_chip():
    load = "V1 d 0 5 | R1 s 0 1k | R2 g d 2k | "
    assert diff(circuit(load + "M1 d g s 0 N W=1u"), circuit(load + "M1 s g d 0 N W=1u")).same
    assert changes(circuit(load + "M1 d g s s IRF540"), circuit(load + "M1 s g d d IRF540")) == [
        ("reversed", "M1", "M1")
    ]


def test_a_change_names_both_sides():
    [value] = diff(circuit(DIVIDER), circuit("Vs a 0 12 | Ra a b 2k | Rb 0 b 47k")).differences
    assert value.message == "R2 (Rb in the second) is 4 kΩ in the first, but 47 kΩ in the second."
    [moved] = diff(circuit(AMPLIFIER), circuit(AMPLIFIER.replace("R3 b 0", "R3 c 0"))).differences
    assert "on net b" in moved.message and "on net c" in moved.message


def test_ground_counts_only_where_both_have_one():
    assert diff(circuit(DIVIDER), circuit(DIVIDER.replace(" 0", " low"))).same
    assert changes(circuit(DIVIDER), circuit("V1 in low 12 | R1 in 0 2k | R2 0 low 4k")) == [("ground", None, None)]


def test_a_drawn_battery_is_a_netlists_voltage_source():
    drawn = with_kind(circuit(DIVIDER), "V1", "battery", "p=in n=0", value=12, box=(0, 0, 9, 9))
    assert diff(drawn, circuit(DIVIDER)).same


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("E1 o 0 in 0 2", "H1 o 0 V1 2"),
        ("M1 in o out out N", "M1 in o out 0 N"),
        ("R3 in 0 {Ra}", "R3 in 0 {Rb}"),
        ("B1 o 0 V=5", "B1 o 0 V=50"),
        ("B1 o 0 V=V(in,out)", "B1 o 0 V=V(out,in)"),
        ("B1 o 0 V=I(R1)", "B1 o 0 V=I(R2)"),
        ("L1 o 0 1m", "L1 o 0 1m Rser=100"),
        ("V2 o 0 1", "V2 o 0 1 SIN(0 1 1k)"),
    ],
)
def test_between_netlists_every_written_fact_counts(one, other):
    assert not diff(circuit(f"{DIVIDER} | {one}"), circuit(f"{DIVIDER} | {other}")).same


def test_parts_that_differ_only_in_parameters_pair_by_them():
    widths = circuit(" | ".join(f"M{w} d g 0 0 N W={w}u" for w in range(1, 13)))
    assert diff(widths, disguised(widths, Random(0))).same
