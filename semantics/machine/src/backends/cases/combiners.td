// llvm-tblgen -gen-global-isel-combiner -combiners=C

def Number : GIDefMatchData<"int">;

//--- code with match data
def R : GICombineRule<(defs root:$d, Number:$n),
  (match (G_FNEG $d, $x):$mi, [{ return f(${mi}, ${x}, ${n}); }]),
  (apply [{ g(${d}, "\${free}"); }])>;
def C : GICombiner<"CImpl", [R]>;

//--- a new register takes its type from an instruction
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $t, $x), (G_FNEG $d, $t)),
  (apply (G_SUB $u, $x, 0), (G_FNEG $d, $u))>;
def C : GICombiner<"CImpl", [R]>;

//--- a variadic operand
def R : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs)),
  (apply (G_BUILD_VECTOR $d, $xs))>;
def C : GICombiner<"CImpl", [R]>;

//--- several outputs
def R : GICombineRule<(defs root:$d),
  (match (G_UNMERGE_VALUES $d, $e, $x)),
  (apply (COPY $d, $x), (GIReplaceReg $e, $x))>;
def C : GICombiner<"CImpl", [R]>;

//--- combine
def R : GICombineRule<(defs root:$d),
  (combine (G_FNEG $d, $x), [{ return f(${x}); }])>;
def C : GICombiner<"CImpl", [R]>;

//--- a fragment
def F : GICombinePatFrag<(outs root:$r), (ins $a, gi_imm:$n),
  [(pattern (G_FNEG $r, $a), [{ return ${n}; }]), (pattern (G_ZEXT $r, $a))]>;
def R : GICombineRule<(defs root:$d),
  (match (F $d, $x, 1)),
  (apply (COPY $d, $x))>;
def C : GICombiner<"CImpl", [R]>;

//--- a renamed combiner
def D : GICombiner<"CImpl", []>;
//| 1:5 `D` error[unknown-combiner]: the build asks for the combiner `C`, which is not defined; did you mean `C`?
//|   1:5 `D` fix: `C`

//--- no root
def R : GICombineRule<(defs ),
  (match (G_FNEG $d, $x)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 1:23 `(defs )` error[bad-combine-rule]: a rule needs a root, as in `(defs root:$root)`

//--- an unknown root
def R : GICombineRule<(defs root:$dts),
  (match (G_FNEG $dst, $x)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 1:34 `$dts` error[bad-combine-name]: the root `$dts` must name a matched pattern, or an output of one; did you mean `$dst`?
//|   1:34 `$dts` fix: `$dst`

//--- match twice
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (match [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 3:4 `match` error[bad-combine-rule]: a rule has a `match` and then an `apply`, or only a `combine`
//|   1:5 `R` note: in `R`

//--- too few operands
def R : GICombineRule<(defs root:$d),
  (match (G_SUB $d, $x)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 2:10 `(G_SUB $d, $x)` error[bad-combine-pattern]: `G_SUB` takes 1 output and 2 inputs, but has 2 operands
//|   1:5 `R` note: in `R`

//--- a register for an opcode
def R : GICombineRule<(defs root:$d),
  (match (wip_match_opcode R0):$d),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 2:28 `R0` error[bad-combine-pattern]: `R0` is not an instruction
//|   1:5 `R` note: in `R`

//--- an unknown name in code
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $src)),
  (apply [{ f(${scr}); }])>;
def C : GICombiner<"CImpl", [R]>;
//| 3:15 `${scr}` error[bad-combine-name]: `${scr}` is no matched operand, pattern or match data; did you mean `${src}`?
//|   1:5 `R` note: in `R`
//|   3:15 `${scr}` fix: `${src}`

//--- an unreachable match
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x), (G_FNEG $y, $z)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 2:27 `(G_FNEG $y, $z)` error[unreachable-combine-pattern]: nothing leads from the root to this pattern; a pattern that the root leads to must use one of its outputs
//|   1:5 `R` note: in `R`

//--- an output that is matched twice
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $t, $x), (G_SUB $d, $t, $t)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 2:42 `$t` error[bad-combine-name]: `$t` is the output of a pattern, so only one operand can match it
//|   1:5 `R` note: in `R`

//--- an output that is defined twice
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x), (G_ZEXT $d, $x)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 2:35 `$d` error[bad-combine-name]: `$d` is already an output
//|   2:10 `(G_FNEG $d, $x)` note: of this pattern
//|   1:5 `R` note: in `R`

//--- two types
def R : GICombineRule<(defs root:$d),
  (match (G_SUB $d, i32:$x, i64:$x)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 2:29 `i64:$x` error[bad-combine-type]: `$x` cannot have both `i64` and `i32`
//|   2:21 `i32:$x` note: the other type is given here
//|   1:5 `R` note: in `R`

//--- code and instructions
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (apply (COPY $d, $x), [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 3:25 `[{ }]` error[bad-combine-rule]: `apply` has either C++ or instructions, not both
//|   1:5 `R` note: in `R`

//--- match data without code
def R : GICombineRule<(defs root:$d, Number:$n),
  (match (G_FNEG $d, $x)),
  (apply (COPY $d, $x))>;
def C : GICombiner<"CImpl", [R]>;
//| 1:38 `Number:$n` error[bad-combine-rule]: match data needs an `apply` that is written in C++

//--- the root is not replaced
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (apply (COPY $e, $x))>;
def C : GICombiner<"CImpl", [R]>;
//| 3:3 `(apply (COPY $e, $x))` error[bad-combine-name]: the root is erased, so `apply` must define its output `$d` anew
//|   2:18 `$d` note: that output is here
//|   1:5 `R` note: in `R`

//--- an unbound input
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (apply (COPY $d, $y))>;
def C : GICombiner<"CImpl", [R]>;
//| 3:20 `$y` error[bad-combine-name]: `$y` is neither matched nor defined in `apply`
//|   1:5 `R` note: in `R`

//--- a new register without a type
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (apply (G_ZEXT $t, $x), (COPY $d, $t))>;
def C : GICombiner<"CImpl", [R]>;
//| 3:18 `$t` error[bad-combine-type]: the new register `$t` needs a type, as in `i32:$t` or `GITypeOf<"$x">:$t`
//|   1:5 `R` note: in `R`

//--- a constant without a type
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (apply (G_CONSTANT $d, 0))>;
def C : GICombiner<"CImpl", [R]>;
//| 3:26 `0` error[bad-combine-type]: this constant needs a type, as in `(i32 0)`
//|   1:5 `R` note: in `R`

//--- the type of what is not matched
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (apply (COPY $d, (GITypeOf<"$y"> 0)))>;
def C : GICombiner<"CImpl", [R]>;
//| 3:20 `(GITypeOf<"$y"> 0)` error[bad-combine-type]: `$y` is not a matched operand
//|   1:5 `R` note: in `R`

//--- replacing an input
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (apply (COPY $d, $x), (GIReplaceReg $x, $d))>;
def C : GICombiner<"CImpl", [R]>;
//| 3:39 `$x` error[bad-combine-name]: `apply` can only replace the outputs of the root, and `$x` is not one
//|   1:5 `R` note: in `R`

//--- erasing a root with an output
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x)),
  (apply (GIEraseRoot))>;
def C : GICombiner<"CImpl", [R]>;
//| 3:10 `(GIEraseRoot)` error[bad-combine-rule]: `GIEraseRoot` needs a root that is an instruction without outputs
//|   1:5 `R` note: in `R`

//--- erasing a store
def R : GICombineRule<(defs root:$d),
  (match (G_STORE $x, $p):$d),
  (apply (GIEraseRoot))>;
def C : GICombiner<"CImpl", [R]>;

//--- flags of an unknown instruction
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, $x, (MIFlags FmNoNans)):$mi),
  (apply (COPY $d, $x, (MIFlags $m)))>;
def C : GICombiner<"CImpl", [R]>;
//| 3:33 `$m` error[bad-combine-name]: no matched instruction is named `$m`
//|   1:5 `R` note: in `R`

//--- a variadic operand of a fixed instruction
def R : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, GIVariadic<>:$x)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 2:22 `GIVariadic<>:$x` error[bad-combine-type]: only an instruction with `variable_ops` takes a variadic operand
//|   1:5 `R` note: in `R`

//--- a fragment that does not define its output
def F : GICombinePatFrag<(outs root:$r), (ins), [(pattern (G_FNEG $q, $a))]>;
def R : GICombineRule<(defs root:$d),
  (match (F $d)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 1:32 `root:$r` error[bad-combine-fragment]: each alternative must define the output `$r`
//|   1:59 `(G_FNEG $q, $a)` note: this alternative breaks that

//--- a fragment that does not bind its input
def F : GICombinePatFrag<(outs root:$r), (ins $a), [(pattern (G_FNEG $r, $b))]>;
def R : GICombineRule<(defs root:$d),
  (match (F $d, $x)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 3:17 `$x` error[bad-combine-name]: nothing has matched `$x` yet, so each alternative of the fragment must
//|   1:62 `(G_FNEG $r, $b)` note: this one has no `$a`
//|   2:5 `R` note: in `R`

//--- too many permutations
def F : GICombinePatFrag<(outs root:$r), (ins), !listsplat((pattern (G_FNEG $r, $b)), 17)>;
def R : GICombineRule<(defs root:$d),
  (match (F $d)),
  (apply [{ }])>;
def C : GICombiner<"CImpl", [R]>;
//| 2:5 `R` error[bad-combine-rule]: the fragments of this rule combine in 17 ways, but `MaxPermutations` is 16
