// Patterns that llvm-tblgen accepts although they are useless, and their near misses. See `mod.rs`
// for the format.

//--- a constant on the left
def : Pat<(add imm:$k, GPR:$x), (ADDI $x, imm:$k)>;

//--- a plain constant for an immediate argument
def : Pat<(int_shift GPR:$x, imm:$k), (ADDI $x, imm:$k)>;

//--- a target constant for an immediate argument is right
def : Pat<(int_shift GPR:$x, timm:$k), (ADDI $x, timm:$k)>;

//--- a scalar comparison of vectors
def : Pat<(i32 (seteq v4i32:$x, v4i32:$x)), (COPY_TO_REGCLASS $x, GPR)>;

//--- a bitconvert that changes the size
def : Pat<(f32 (bitconvert PAIR:$x)), (COPY_TO_REGCLASS $x, FPR)>;

//--- an extending load that does not extend
def : Pat<(i32 (zextloadi32 address:$m)), (LOAD address:$m)>;

//--- an instruction of the result without a type
def : Pat<(i64 (anyext GPR:$x)), (INSERT_SUBREG (IMPLICIT_DEF), (COPY $x), low)>;

//--- predicates that exclude each other
def NoFast : Predicate<"!Subtarget->hasFast()">;
def : Pat<(sub 0, GPR:$x), (NEG $x)>, Requires<[HasFast, NoFast]>;

//--- a duplicate under other names
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>;
def : Pat<(sub i32:$a, i32:$b), (ADD $a, $b)>;

//--- a duplicate that a pattern in between keeps in the table
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>, Requires<[HasFast]>;
def : Pat<(sub GPR:$x, GPR:$y), (ADD $y, $x)>;
def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>, Requires<[HasFast]>;

//--- two instructions with one pattern
class Binary<SDNode op>
    : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (op GPR:$a, GPR:$b))]>;
def SDIV : Binary<sdiv>;
def UDIV : Binary<sdiv>;

//--- a general pattern with added complexity
let AddedComplexity = 20 in
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>;
def : Pat<(sub GPR:$x, small:$k), (ADDI $x, imm:$k)>, Requires<[HasFast]>;

//--- a winner with a predicate leaves room
let AddedComplexity = 20, Predicates = [HasFast] in
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>;
def : Pat<(sub GPR:$x, small:$k), (ADDI $x, imm:$k)>;

//--- a winner with a repeated name leaves room
def : Pat<(sub GPR:$x, GPR:$x), (NEG $x)>;
def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>;

//--- a dearer result
def : Pat<(sub 0, GPR:$x), (NEG (NEG (NEG $x)))>;
def : Pat<(ineg GPR:$x), (NEG $x)>;

//--- another encoding for fewer registers is no mistake
def LOW : RegisterClass<"Finch", [i32], 32, (add R0)>;
def SUB : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (ineg GPR:$a))]>;
def SUBS : Inst<(outs LOW:$d), (ins LOW:$a), [(set LOW:$d, (ineg LOW:$a))]>;
