// What the cases need of LLVM's library beyond the example's `Target.td`.

class SDTCisSubVecOfVec<int at, int whole> : SDTypeConstraint<at> { int OtherOpNum = whole; }
class SDTCisSameSizeAs<int at, int other> : SDTypeConstraint<at> { int OtherOperandNum = other; }
class SDTCVecEltisVT<int at, ValueType type> : SDTypeConstraint<at> { ValueType VT = type; }

let isOverloaded = true in
def iAny : ValueType<0, 100>;

class LLVMType<ValueType type> {
  ValueType VT = type;
  int isAny = type.isOverloaded;
}
class LLVMMatchType<int model> : LLVMType<OtherVT> { int Number = model; }
def llvm_i32_ty : LLVMType<i32>;
def llvm_anyint_ty : LLVMType<iAny>;

class IntrinsicProperty;
def IntrNoMem : IntrinsicProperty;
def IntrReadMem : IntrinsicProperty;
def Commutative : IntrinsicProperty;
class ArgIndex<int index> { int Value = !add(index, 1); }
class ImmArg<ArgIndex index> : IntrinsicProperty { int ArgNo = index.Value; }

class Intrinsic<list<LLVMType> results, list<LLVMType> parameters,
                list<IntrinsicProperty> properties = []> : SDPatternOperator {
  list<LLVMType> RetTypes = results;
  list<LLVMType> ParamTypes = parameters;
  list<IntrinsicProperty> IntrProperties = properties;
}
