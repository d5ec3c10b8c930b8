use expect_test::expect;

use super::{check, model};
use crate::{ModeId, RegisterId, Target};

fn register(target: &Target, name: &str) -> RegisterId {
    target.registers().iter().find(|(_, register)| register.name == name).unwrap().0
}

/// `index=register` for all subregisters.
fn subregisters(target: &Target, name: &str) -> String {
    let (registers, hierarchy) = (target.registers(), target.registers().hierarchy());
    let parts = hierarchy.subregisters(register(target, name)).iter();
    let parts =
        parts.map(|&(index, part)| format!("{}={}", hierarchy[index].name, registers[part].name));
    parts.collect::<Vec<_>>().join(" ")
}

#[test]
fn set_operators() {
    for (set, expected) in [
        ("(add R3, [R1, R3], GPR)", "3 1 0 2 4 5 6 7"),
        ("(sub GPR, R0, (add R5, R6))", "1 2 3 4 7"),
        ("(and (add R5, R1, R2), (trunc GPR, 2))", "1"),
        ("(shl GPR, 6)", "6 7"),
        ("(add R0, (shl GPR, 9))", "0"),
        ("(rotl (trunc GPR, 4), 5)", "1 2 3 0"),
        ("(rotr (trunc GPR, 4), 1)", "3 0 1 2"),
        ("(rotl (trunc GPR, 4), -1)", "3 0 1 2"),
        ("(decimate GPR, 3)", "0 3 6"),
        ("(interleave (add R0, R1, R2), (add R7, R0))", "0 7 1 2"),
        (r#"(sequence "R%d", 6, 1, 2)"#, "6 4 2"),
    ] {
        let (world, target) = model(&format!(r#"def C : RegisterClass<"T", [i32], 32, {set}>;"#));
        let registers = target.registers();
        let class = &registers[registers.class_of(world.def("C").unwrap().id()).unwrap()];
        let members: Vec<_> = class.members.iter().map(|&id| &registers[id].name[1..]).collect();
        assert_eq!(members.join(" "), expected, "{set}");
    }
}

const NESTED: &str = r#"
def lo : SubRegIndex<32>; def hi : SubRegIndex<32, 32>;
def low64 : SubRegIndex<64>; def high64 : SubRegIndex<64, 64>;
def Pairs : RegisterTuples<[lo, hi], [(trunc GPR, 3), (shl GPR, 1)]>;
def PAIR : RegisterClass<"T", [i64], 64, (add Pairs)>;
def Quads : RegisterTuples<[low64, high64], [(trunc PAIR, 1), (shl PAIR, 2)]>;
def QUAD : RegisterClass<"T", [v4i32], 128, (add Quads)>;
def LOW : RegisterClass<"T", [i32], 32, (add R0, R1)>;
def ODD : RegisterClass<"T", [i32], 32, (add R1, R3, R5)>;
"#;

#[test]
fn nested_subregisters_get_composed_and_concatenated_indices() {
    let (_, target) = model(NESTED);
    expect!["hi=R1 high64=R2_R3 lo=R0 low64=R0_R1 high64_then_hi=R3 high64_then_lo=R2 hi_high64_then_lo=R1_R2"].assert_eq(&subregisters(&target, "R0_R1_R2_R3"));
    let hierarchy = target.registers().hierarchy();
    let indices = hierarchy.indices().map(|(id, index)| {
        let from = hierarchy.inferred_from(id).unwrap_or("declared".into());
        format!("{} {:#x}, {}, {from}\n", index.name, index.lane_mask, index.range(ModeId::DEFAULT))
    });
    expect![[r#"
        hi 0x1, bits 32 to 63, declared
        high64 0xc, bits 64 to 127, declared
        lo 0x2, bits 0 to 31, declared
        low64 0x3, bits 0 to 63, declared
        high64_then_hi 0x4, bits 96 to 127, hi of high64
        high64_then_lo 0x8, bits 64 to 95, lo of high64
        hi_high64_then_lo 0x9, bits 32 to 95, hi + high64_then_lo
    "#]]
    .assert_eq(&indices.collect::<String>());
}

#[test]
fn missing_classes_are_inferred() {
    let (_, target) = model(NESTED);
    let (registers, lattice) = (target.registers(), target.registers().lattice());
    let classes = lattice.iter().map(|(id, class)| {
        let from = lattice.inferred_from(id, registers.hierarchy()).unwrap_or("declared".into());
        format!("{} has {}: {from}\n", class.name, class.members.len())
    });
    expect![[r#"
        GPR has 8: declared
        ODD has 3: declared
        LOW has 2: declared
        LOW_and_ODD has 1: in both LOW and ODD
        PAIR has 3: declared
        PAIR_with_hi_in_ODD has 2: in PAIR, with hi in ODD
        PAIR_with_lo_in_LOW has 2: in PAIR, with lo in LOW
        PAIR_with_hi_in_LOW has 1: in PAIR, with hi in LOW
        PAIR_with_lo_in_ODD has 1: in PAIR, with lo in ODD
        QUAD has 1: declared
    "#]]
    .assert_eq(&classes.collect::<String>());
}

#[test]
fn registers_of_one_class_weigh_the_same() {
    let (world, target) = model(&format!(
        r#"{NESTED} def X : Reg; def WIDE : RegisterClass<"T", [i64], 64, (add PAIR, X)>;"#
    ));
    let pressure = target.registers().pressure();
    let sets = pressure.sets().iter().map(|set| format!("{} {}\n", set.name, set.limit));
    expect![[r#"
        WIDE 6
        ODD 5
        ODD_with_WIDE 7
        GPR 8
        GPR_with_WIDE 10
    "#]]
    .assert_eq(&sets.collect::<String>());
    let wide = target.registers().class_of(world.def("WIDE").unwrap().id()).unwrap();
    assert_eq!((pressure[wide].weight, pressure[wide].limit), (2, 6));
}

#[test]
fn aliases_share_a_unit() {
    let (_, target) = model("def A : Reg { let Aliases = [R0]; }");
    let units = |name| {
        let units = target.registers().hierarchy().units(register(&target, name));
        units.map(|unit| unit.index()).collect::<Vec<_>>()
    };
    assert_eq!([units("A"), units("R0"), units("R1")], [vec![0, 1], vec![1, 2], vec![3]]);
}

#[test]
fn types_and_sizes_follow_the_mode() {
    let (world, target) = model(
        r#"def Wide : HwMode<"+wide", []>; def Other : HwMode<"+other", []>;
        def Word : ValueTypeByHwMode<[Wide, DefaultMode], [i64, i32]>;
        def C : RegisterClass<"T", [Word], 32, (add R0)> {
          let RegInfos = RegInfoByHwMode<[Wide], [RegInfo<64, 64, 64>]>;
        }
        class RegClassByHwMode : HwModeSelect<[DefaultMode, Wide]> { list<RegisterClass> Objects = [GPR, C]; }
        def Pointer : RegClassByHwMode;"#,
    );
    let (registers, id) = (target.registers(), |name| world.def(name).unwrap().id());
    let class = registers.class_of(id("C")).unwrap();
    assert_eq!(
        target.value_types().describe(&registers[class].types[0], target.modes()),
        "i32 (Wide: i64)"
    );
    let sizes: Vec<_> =
        target.modes().iter().map(|(mode, _)| registers[class].size(mode).spill).collect();
    assert_eq!(sizes, [32, 32, 64]);
    let wide = target.modes().of_record(id("Wide")).unwrap();
    assert_eq!(registers.class_by_mode(id("Pointer")).unwrap().get(wide), Some(&class));
    assert_eq!(registers.types_of(register(&target, "R0")).len(), 2);
}

#[test]
fn bad_sets() {
    check(
        r#"
class Set<dag members> : RegisterClass<"T", [i32], 32, members>;
def A : Set<(add R0, i32, 7)>;
def B : Set<(mul R0, R1)>;
def C : Set<(and GPR)>;
def D : Set<(decimate GPR, 0)>;
def E : Set<(sequence "R%u", 0, 1000000000)>;
def F : Set<(sequence "r%u", 0, 3)>;
def G : Set<(sequence "R%s", 0, 3)>;
def H : Set<(sequence "R%u", 0, 3, 0)>;
"#,
        expect![[r#"
            main.td:3:22 `i32` error[bad-register-set]: `i32` is not a register or a set of registers
            main.td:3:27 `7` error[bad-register-set]: `7` is not a register or a set of registers
            main.td:4:14 `mul` error[bad-register-set]: `mul` is not a set operator; those are `add`, `sub`, `and`, `shl`, `trunc`, `rotl`, `rotr`, `decimate`, `interleave`, `sequence`
            main.td:5:13 `(and GPR)` error[bad-register-set]: `and` takes two sets, but has 1 argument
            main.td:6:28 `0` error[bad-register-set]: `decimate` needs at least 1 here, not 0
            main.td:7:33 `1000000000` error[bad-register-set]: this sequence includes `R8`, which is not defined
            main.td:8:23 `"r%u"` error[bad-register-set]: this sequence includes `r0`, which is not defined; did you mean `R0`?
            main.td:9:23 `"R%s"` error[bad-register-set]: `sequence` needs a string here, with at most one `%u` for the number
            main.td:10:36 `0` error[bad-register-set]: `sequence` needs at least 1 here, not 0
        "#]],
    );
}

#[test]
fn bad_classes() {
    check(
        r#"
def A : RegisterClass<"T", [], 32, (add R0)>;
def B : RegisterClass<"T", [i32], 32, (add R0)> { let AltOrders = [(add R0), (add R1)]; }
def C : RegisterClass<"T", [i32], 32, (add R0)> { int AllocationPriority = 64; }
"#,
        expect![[r#"
            main.td:2:28 `[]` error[bad-register-class]: a register class needs a type; `untyped` with a `Size` will do
            main.td:3:78 `(add R1)` error[bad-register-class]: this order has `R1`, which is not in `B`
            main.td:4:76 `64` error[bad-register-class]: `AllocationPriority` must be from 0 to 63
        "#]],
    );
}

#[test]
fn bad_tuples() {
    check(
        r#"
def lo : SubRegIndex<32>; def hi : SubRegIndex<32, 32>;
def A : RegisterTuples<[lo], [(add R0), (add R1)]>;
def B : RegisterTuples<[lo], [(add R0)]>;
def C : RegisterTuples<[lo, hi], [(add R0), (add R1)]>;
def D : RegisterTuples<[lo, hi], [(add R0), (add R1)]>;
def E : RegisterTuples<[lo, hi], [(add GPR), (add GPR)]>;
"#,
        expect![[r#"
            main.td:3:24 `[lo]` error[bad-register-tuples]: there must be one index for each list of registers, but this has 1 index for 2 lists
            main.td:4:30 `[(add R0)]` error[bad-register-tuples]: a tuple needs at least two subregisters
            main.td:6:34 `[(add R0), (add R1)]` error[bad-register-tuples]: the tuple `R0_R1` is made twice
              main.td:5:5 `C` note: it is also made here
            main.td:7:46 `(add GPR)` error[bad-subregisters]: `R0_R0` has `R0` twice
        "#]],
    );
}

#[test]
fn bad_subregisters_are_all_found_in_one_run() {
    check(
        "
def lo : SubRegIndex<32>; def hi : SubRegIndex<32, 32>; def pair : SubRegIndex<64>; def x : SubRegIndex<32>;
def A : Reg<[R0, R1], [lo]>;
def B : Reg<[R0, R1], [lo, lo]>;
def C : Reg<[R0, R0], [lo, hi]>;
def D : Reg { let SubRegs = [R0, D]; let SubRegIndices = [lo, hi]; }
def E : Reg<[R0, R1], [lo, hi]>;
def F : Reg<[E, R0], [pair, x]>;
def both : ComposedSubRegIndex<pair, hi>;
def twice : ComposedSubRegIndex<pair, hi>;
def odd : SubRegIndex<8> { let ComposedOf = [lo]; }
",
        expect![[r#"
            main.td:11:45 `[lo]` error[bad-subregister-index]: `ComposedOf` takes two indices: the outer, then the inner
            main.td:3:23 `[lo]` error[bad-subregisters]: `A` has 2 subregisters but 1 subregister index
              main.td:3:13 `[R0, R1]` note: the subregisters
            main.td:10:5 `twice` error[bad-subregister-index]: `hi` of `pair` already has the index `both`
              main.td:9:5 `both` note: it is defined here
            main.td:4:28 `lo` error[bad-subregisters]: `lo` cannot name both `R0` and `R1` in `B`
            main.td:5:18 `R0` error[bad-subregisters]: `C` has `R0` twice
            main.td:6:34 `D` error[subregister-cycle]: `D` cannot be its own subregister
            main.td:8:13 `[E, R0]` error[bad-subregisters]: `R0` is in `F` both as `x` and as `lo`; a subregister has one index
        "#]],
    );
}

#[test]
fn two_registers_cannot_be_covered_by_the_same_parts() {
    check(
        "
def lo : SubRegIndex<32>; def hi : SubRegIndex<32, 32>;
def D0 : Reg<[R0, R1], [lo, hi]> { let CoveredBySubRegs = true; }
def Pairs : RegisterTuples<[lo, hi], [(add R0), (add R1)]>;
",
        expect![[r#"
            main.td:4:38 `[(add R0), (add R1)]` error[subregister-cycle]: `R0_R1` and `D0` are covered by the same subregisters, so each contains the other
              main.td:3:5 `D0` note: `D0` is defined here
        "#]],
    );
}

#[test]
fn a_mistake_in_a_class_is_reported_once() {
    check(
        "
def lo : SubRegIndex<32>;
class Pair : Reg<[R0, R1], [lo, lo]>;
foreach i = 0...3 in def P#i : Pair;
",
        expect![[r#"
            main.td:3:33 `lo` error[bad-subregisters]: `lo` cannot name both `R0` and `R1` in `P0`
              main.td:4:26 `P#i` note: in `P0`
              main.td:4:26 `P#i` note: the same holds for `P1` and 2 more
        "#]],
    );
}

#[test]
fn a_lane_mask_has_64_bits() {
    model("foreach i = 1...64 in def lane#i : SubRegIndex<1, i>;");
    check(
        "foreach i = 1...66 in def lane#i : SubRegIndex<1, i>;",
        expect![[r#"
        main.td:1:48 `lane#i` error[too-many-lanes]: 66 subregister indices have no smaller parts, but a lane mask has only 64 bits; `lane65` is the first that gets none
    "#]],
    );
}

#[test]
fn wrong_bit_ranges() {
    check(
        r#"
def top16 : SubRegIndex<16, 16>; def top32 : SubRegIndex<32, 32>; def far : SubRegIndex<32, 64>;
def H : Reg; def W : Reg<[H], [top16]>;
def D : Reg<[W, R0], [top32, far]>;
def DOUBLE : RegisterClass<"T", [i64], 64, (add D)>;
def byte : SubRegIndex<8, 8>;
def wrong : SubRegIndex<8, 8> { let ComposedOf = [top16, byte]; }
"#,
        expect![[r#"
            main.td:7:5 `wrong` warning[composed-offset]: `wrong` is bits 8 to 15, but `byte` of `top16` is bits 24 to 31
            main.td:4:23 `top32` warning[composed-offset]: `H` is bits 48 to 63 of `D` (`top16` of `top32`), but gets the index `top16`, which is bits 16 to 31
              main.td:2:5 `top16` note: `top16` is defined here
            main.td:4:30 `far` warning[subregister-outside]: `far` is bits 64 to 95, but `D` has only 64 bits in `DOUBLE`
              main.td:2:71 `far` note: `far` is defined here
        "#]],
    );
}

#[test]
fn a_spaced_tuple_may_borrow_the_indices_of_a_wider_one() {
    model(
        r#"foreach i = 0...2 in def s#i : SubRegIndex<32, !mul(i, 32)>;
        def Triples : RegisterTuples<[s0, s1, s2], [(add GPR), (shl GPR, 1), (shl GPR, 2)]>;
        def Spaced : RegisterTuples<[s0, s2], [(add GPR), (shl GPR, 2)]>;
        def TRIPLE : RegisterClass<"T", [v4i32], 32, (add Triples)>;
        def SPACED : RegisterClass<"T", [i64], 32, (add Spaced)>;"#,
    );
}

#[test]
fn bad_mode_tables() {
    check(
        r#"
def Wide : HwMode<"+wide", []>;
def A : ValueTypeByHwMode<[DefaultMode, Wide, Wide], [i32, i64, i16]>;
def B : ValueTypeByHwMode<[DefaultMode, Wide], [i32]>;
"#,
        expect![[r#"
            main.td:4:27 `[DefaultMode, Wide]` error[bad-mode-table]: this table has 2 modes but 1 value
            main.td:3:47 `Wide` warning[repeated-mode]: hardware mode `Wide` is listed twice, so this entry is ignored
              main.td:3:41 `Wide` note: the entry that counts
        "#]],
    );
}

#[test]
fn runaway_input_ends() {
    check(
        r#"
def inner : SubRegIndex<-1, -1>;
def N0 : Reg;
foreach i = 1...100 in def N#i : Reg<[!cast<Register>("N" # !sub(i, 1))], [inner]>;
def Deep : RegisterClass<"T", [i32], 32, !foldl((add R0), !range(600), set, i, (add set))>;
def Shared : RegisterClass<"T", [i32], 32, !foldl((add R0), !range(20), set, i, (add set, set))>;
"#,
        expect![[r#"
            main.td:5:5 `Deep` error[register-limit]: this set nests more than 500 deep
            main.td:4:39 `!cast<Register>("N" # !sub(i, 1))` error[register-limit]: registers nest more than 64 deep here
        "#]],
    );
}
