// llvm-tblgen -gen-intrinsic-impl

class Own<list<LLVMType> results = [], list<IntrinsicProperty> listed = [], string text = "">
    : Intrinsic<results, [], listed, text> { let TargetPrefix = "wren"; }
def int_wren_all : Own<[llvm_any_ty, LLVMMatchType<0>], [IntrReadMem, IntrArgMemOnly]>, ClangBuiltin<"__all">;

//--- a suffix that is no type
def int_wren_all_fast : Own;

//--- no int_
def wren_swap : Own<[], [], "llvm.wren.swap">;
//| 1:5 `wren_swap` error[bad-intrinsic-name]: the record of an intrinsic needs a name that starts with `int_`; did you mean `int_wren_swap`?
//|   1:5 `wren_swap` fix: `int_wren_swap`

//--- no llvm.
def int_wren_swap : Own<[], [], "wren.swap">;
//| 1:33 `"wren.swap"` error[bad-intrinsic-name]: the name `wren.swap` must start with `llvm.`
//|   shared.td:4:65 `"wren"` note: the prefix is set here

//--- another target's prefix
def int_other_swap : Own;
//| 1:5 `int_other_swap` error[bad-intrinsic-name]: its `TargetPrefix` asks for a name that starts with `llvm.wren.`, but it is `llvm.other.swap`
//|   shared.td:4:65 `"wren"` note: the prefix is set here

//--- a target's name without its prefix
def int_wren_swap : Intrinsic<[]>;
//| 1:5 `int_wren_swap` error[bad-intrinsic-name]: `llvm.wren.swap` is named like an intrinsic of a target, so it needs `TargetPrefix = "wren"`

//--- one name twice
def int_wren_swap : Own;
def int_wren_turn : Own<[], [], "llvm.wren.swap">;
//| 2:33 `"llvm.wren.swap"` error[intrinsic-name-clash]: there is already an intrinsic named `llvm.wren.swap`
//|   1:5 `int_wren_swap` note: the first is here

//--- a name like an overload
def int_wren_all_v4i32 : Own;
//| 1:5 `int_wren_all_v4i32` error[intrinsic-name-clash]: `llvm.wren.all.v4i32` reads as the overloaded `llvm.wren.all` with the type `v4i32`
//|   shared.td:5:5 `int_wren_all` note: that is defined here

//--- one builtin twice
def int_wren_swap : Own, ClangBuiltin<"__all">;
//| 1:39 `"__all"` error[intrinsic-name-clash]: `__all` is already the builtin of `int_wren_all`
//|   shared.td:5:102 `"__all"` note: it is given here

//--- too many results
def int_wren_swap : Own<!listsplat(llvm_i32_ty, 10)>;
//| 1:25 `!listsplat(llvm_i32_ty, 10)` error[bad-intrinsic-signature]: an intrinsic has at most 9 results, and this has 10

//--- nothing to match
def int_wren_swap : Own<[llvm_i32_ty, LLVMMatchType<0>]>;
//| 1:39 `LLVMMatchType<0>` error[bad-intrinsic-signature]: this type follows overloaded type number 0, counted from 0, but the intrinsic has 0 overloaded types, such as `llvm_any_ty`

//--- only reads and only writes
def int_wren_swap : Own<[], [IntrReadMem, IntrWriteMem]>;
//| 1:43 `IntrWriteMem` error[bad-intrinsic-properties]: `IntrWriteMem` contradicts `IntrReadMem`; an intrinsic that reads and writes needs neither

//--- no memory after reading
def int_wren_swap : Own<[], [IntrReadMem, IntrNoMem]>;

//--- a match without its number
def int_wren_swap : Own<[llvm_any_ty, LLVMMatchType<?>]>;
//| 1:39 `LLVMMatchType<?>` error[bad-intrinsic-signature]: an argument of this type has no value
