// llvm-tblgen -gen-subtarget
// llvm-tblgen -gen-exegesis
// llvm-tblgen -gen-macro-fusion-pred
// llvm-tblgen -gen-dfa-packetizer
// llvm-tblgen -gen-register-bank
// llvm-tblgen -gen-global-isel
// llvm-tblgen -gen-sd-node-info

class Feature<string text> : SubtargetFeature<text, "Has" # NAME, "true", "">;
def Bank : RegisterBank<"Bank", [GPR]>;
def Counters : ProcPfmCounters;
def : PfmCountersDefaultBinding<Counters>;

//--- features without names
def A : Feature<"">;
def B : Feature<"">;

//--- one feature name twice
def A : Feature<"fast">;
def B : Feature<"fast">;
//| 2:17 `"fast"` error[duplicate-subtarget-name]: there is already a feature named `fast`
//|   1:17 `"fast"` note: the first is here

//--- one processor name twice
foreach i = [0, 1] in def : ProcessorModel<"one", NoSchedModel, []>;
//| 1:44 `"one"` error[duplicate-subtarget-name]: there is already a processor named `one`
//|   1:44 `"one"` note: the first is here

//--- as many features as fit
foreach i = 1...383 in def F#i : Feature<"f"#i>;

//--- too many features
foreach i = 1...384 in def F#i : Feature<"f"#i>;
//| 1:28 `F#i` error[too-many-features]: the target has 384 features, and LLVM 21 has room for 383; this is the first too many

//--- a resource that is counted twice
def C : ProcPfmCounters { let IssueCounters = [PfmIssueCounter<"Alu", "a">, PfmIssueCounter<"Alu", "b">]; }
//| 1:77 `PfmIssueCounter<"Alu", "b">` error[bad-pfm-counter]: `Alu` already has a counter
//|   1:48 `PfmIssueCounter<"Alu", "a">` note: the first is here

//--- a counter without a name
def C : ProcPfmCounters { let IssueCounters = [PfmIssueCounter<"Alu", "">]; }
//| 1:71 `""` error[bad-pfm-counter]: `Counter` must not be empty

//--- a fusion predicate on the wrong side
def Late : OneUsePred { let Target = second_fusion_target; }
def F : Fusion<"f", "HasF", "", [OneUsePred<>, Late]>;
//| 2:48 `Late` error[bad-fusion-predicate]: `Late` cannot be asked of the second instruction; use a class such as `FusionPredicateWithMCInstPredicate`

//--- a bank without classes
def Empty : RegisterBank<"Empty", []>;
//| 1:35 `[]` error[empty-register-bank]: a bank needs at least one register class, which gives its size

//--- an equivalent of nothing
def : GINodeEquiv<G_SUB, ?>;
//| 1:26 `?` error[unset-field]: `Node` needs a value

//--- an unknown property
def SDNPCarry : SDNodeProperty;
def carry : SDNode<"TestISD::CARRY", SDTNone, [SDNPCarry]>;
//| 2:48 `SDNPCarry` error[bad-node-description]: LLVM knows a fixed set of node properties, and `SDNPCarry` is not one

//--- flags that are not set
def carry : SDNode<"TestISD::CARRY", SDTNone> { let TSFlags{0} = ?; }
//| 1:5 `carry` error[bad-node-description]: each bit of `TSFlags` needs a value
