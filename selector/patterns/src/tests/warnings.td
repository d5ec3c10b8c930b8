// Patterns that llvm-tblgen accepts although they are useless, and their near misses. See `mod.rs`
// for the format.

//--- a constant on the left
def : Pat<(add imm:$k, GPR:$x), (ADDI $x, imm:$k)>;
//| 1:16 `imm:$k` warning[pattern-never-matches]: this pattern never matches: `add` is commutative, and the DAG always has its constant on the right

//--- a plain constant for an immediate argument
def : Pat<(int_shift GPR:$x, imm:$k), (ADDI $x, imm:$k)>;
//| 1:30 `imm:$k` warning[pattern-never-matches]: this pattern never matches: this argument of `int_shift` is an `ImmArg`, which arrives as a target constant; match it with `timm`
//|   target.td:49:27 `[IntrNoMem, ImmArg<ArgIndex<1>>]` note: the `ImmArg` is declared here
//|   1:30 `imm` fix: `timm`
//= (intrinsic_wo_chain:i32 GPR:i32:$x, (imm:i32):$k) - Complexity = 11 => (ADDI:i32 ?:i32:$x, (imm:i32):$k)

//--- a target constant for an immediate argument is right
def : Pat<(int_shift GPR:$x, timm:$k), (ADDI $x, timm:$k)>;
//= (intrinsic_wo_chain:i32 GPR:i32:$x, (timm:i32):$k) - Complexity = 11 => (ADDI:i32 ?:i32:$x, (timm:i32):$k)

//--- a scalar comparison of vectors
def : Pat<(i32 (seteq v4i32:$x, v4i32:$x)), (COPY_TO_REGCLASS $x, GPR)>;
//| 1:17 `seteq` warning[pattern-never-matches]: this pattern never matches: a comparison has a result for each element, so comparing v4i32 never gives i32
//|   library `"set"#test` note: `seteq` is defined here
//= (setcc:i32 v4i32:v4i32:$x, v4i32:v4i32:$x, SETEQ:Other) - Complexity = 3 => (COPY_TO_REGCLASS:i32 ?:v4i32:$x, GPR:i32)

//--- a bitconvert that changes the size
def : Pat<(f32 (bitconvert PAIR:$x)), (COPY_TO_REGCLASS $x, FPR)>;
//| 1:17 `bitconvert` warning[pattern-never-matches]: this pattern never matches: a `bitconvert` keeps the size, but i64 has 64 bits and f32 has 32
//= (bitconvert:f32 PAIR:i64:$x) - Complexity = 3 => (COPY_TO_REGCLASS:f32 ?:i64:$x, FPR:i32)

//--- an extending load that does not extend
def : Pat<(i32 (zextloadi32 address:$m)), (LOAD address:$m)>;
//| 1:17 `zextloadi32` warning[pattern-never-matches]: this pattern never matches: an extending load of i32 needs a value that is wider than that, but this one is i32
//|   library `"zextload"#type` note: `zextloadi32` is defined here
//= (ld:i32 address:i32:$m)<<P:unindexedload>><<P:zextload>><<P:zextloadi32>> - Complexity = 13 => (LOAD:i32 address:i32:$m)

//--- an instruction of the result without a type
def : Pat<(i64 (anyext GPR:$x)), (INSERT_SUBREG (IMPLICIT_DEF), (COPY $x), low)>;
//| 1:66 `COPY` warning[pattern-never-matches]: nothing gives `COPY` a type, so LLVM drops this pattern without a word; add a cast

//--- predicates that exclude each other
def NoFast : Predicate<"!Subtarget->hasFast()">;
def : Pat<(sub 0, GPR:$x), (NEG $x)>, Requires<[HasFast, NoFast]>;
//| 2:11 `(sub 0, GPR:$x)` warning[pattern-never-matches]: this pattern never matches: its predicates `HasFast` and `NoFast` exclude each other
//|   2:58 `NoFast` note: the predicates are listed here
//= (sub:i32 0:i32, GPR:i32:$x) - Complexity = 8 => (NEG:i32 ?:i32:$x)

//--- a duplicate under other names
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>;
def : Pat<(sub i32:$a, i32:$b), (ADD $a, $b)>;
//| 2:11 `(sub i32:$a, i32:$b)` warning[duplicate-pattern]: this pattern is never used: another does just the same, and is tried first
//|   1:11 `(sub GPR:$x, GPR:$y)` note: the other pattern
//= (sub:i32 GPR:i32:$x, GPR:i32:$y) - Complexity = 3 => (ADD:i32 ?:i32:$x, ?:i32:$y)

//--- a duplicate that a pattern in between keeps in the table
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>, Requires<[HasFast]>;
def : Pat<(sub GPR:$x, GPR:$y), (ADD $y, $x)>;
def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>, Requires<[HasFast]>;
//| 3:11 `(sub GPR:$a, GPR:$b)` warning[duplicate-pattern]: this pattern is never used: another does just the same, and is tried first
//|   1:11 `(sub GPR:$x, GPR:$y)` note: the other pattern
//= (sub:i32 GPR:i32:$x, GPR:i32:$y) - Complexity = 3 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (sub:i32 GPR:i32:$x, GPR:i32:$y) - Complexity = 3 => (ADD:i32 ?:i32:$y, ?:i32:$x)
//= (sub:i32 GPR:i32:$a, GPR:i32:$b) - Complexity = 3 => (ADD:i32 ?:i32:$a, ?:i32:$b)

//--- two instructions with one pattern
class Binary<SDNode op>
    : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (op GPR:$a, GPR:$b))]>;
def SDIV : Binary<sdiv>;
def UDIV : Binary<sdiv>;
//| 4:19 `sdiv` warning[shadowed-pattern]: this pattern is never used: one for `SDIV` matches all that it matches, and comes first in a tie
//|   3:19 `sdiv` note: this pattern wins
//|   2:63 `(op GPR:$a, GPR:$b)` note: it is used here
//= (sdiv:i32 GPR:i32:$a, GPR:i32:$b) - Complexity = 3 => (SDIV:i32 GPR:i32:$a, GPR:i32:$b)
//= (sdiv:i32 GPR:i32:$a, GPR:i32:$b) - Complexity = 3 => (UDIV:i32 GPR:i32:$a, GPR:i32:$b)

//--- a general pattern with added complexity
let AddedComplexity = 20 in
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>;
def : Pat<(sub GPR:$x, small:$k), (ADDI $x, imm:$k)>, Requires<[HasFast]>;
//| 3:11 `(sub GPR:$x, small:$k)` warning[shadowed-pattern]: this pattern is never used: one for `ADD` matches all that it matches, and has complexity 23 against 7
//|   2:11 `(sub GPR:$x, GPR:$y)` note: this pattern wins
//|   1:23 `20` note: it has an `AddedComplexity` of 20
//= (sub:i32 GPR:i32:$x, GPR:i32:$y) - Complexity = 23 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (sub:i32 GPR:i32:$x, (imm:i32)<<P:small>>:$k) - Complexity = 7 => (ADDI:i32 ?:i32:$x, (imm:i32):$k)

//--- a winner with a predicate leaves room
let AddedComplexity = 20, Predicates = [HasFast] in
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>;
def : Pat<(sub GPR:$x, small:$k), (ADDI $x, imm:$k)>;
//= (sub:i32 GPR:i32:$x, GPR:i32:$y) - Complexity = 23 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (sub:i32 GPR:i32:$x, (imm:i32)<<P:small>>:$k) - Complexity = 7 => (ADDI:i32 ?:i32:$x, (imm:i32):$k)

//--- a winner with a repeated name leaves room
def : Pat<(sub GPR:$x, GPR:$x), (NEG $x)>;
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>;
//= (sub:i32 GPR:i32:$x, GPR:i32:$x) - Complexity = 3 => (NEG:i32 ?:i32:$x)
//= (sub:i32 GPR:i32:$x, GPR:i32:$y) - Complexity = 3 => (ADD:i32 ?:i32:$x, ?:i32:$y)

//--- a dearer result
def : Pat<(sub 0, GPR:$x), (NEG (NEG (NEG $x)))>;
def : Pat<(ineg GPR:$x), (NEG $x)>;
//| 1:11 `(sub 0, GPR:$x)` warning[shadowed-pattern]: this pattern is never used: one for `NEG` matches all that it matches, and has a cheaper result
//|   2:11 `(ineg GPR:$x)` note: this pattern wins
//= (sub:i32 0:i32, GPR:i32:$x) - Complexity = 8 => (NEG:i32 ?:i32:$x)
//= (sub:i32 0:i32, GPR:i32:$x) - Complexity = 8 => (NEG:i32 (NEG:i32 (NEG:i32 ?:i32:$x)))

//--- another encoding for fewer registers is no mistake
def LOW : RegisterClass<"Finch", [i32], 32, (add R0)>;
def SUB : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (ineg GPR:$a))]>;
def SUBS : Inst<(outs LOW:$d), (ins LOW:$a), [(set LOW:$d, (ineg LOW:$a))]>;
//= (sub:i32 0:i32, GPR:i32:$a) - Complexity = 8 => (SUB:i32 GPR:i32:$a)
//= (sub:i32 0:i32, LOW:i32:$a) - Complexity = 8 => (SUBS:i32 LOW:i32:$a)

//--- a result without an output
def SINK : Inst<(outs), (ins GPR:$a)>;
def : Pat<(ineg GPR:$x), (SINK $x)>;
//| 2:27 `SINK` warning[missing-result-value]: `SINK` has no output, so nothing replaces the value of `ineg`
//= (sub:i32 0:i32, GPR:i32:$x) - Complexity = 8 => (SINK ?:i32:$x)
