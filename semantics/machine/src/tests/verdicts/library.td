// The classes that the cases need beyond the example's library.
class AsmOperandClass { string Name; list<AsmOperandClass> SuperClasses = []; }
def ImmAsmOperand : AsmOperandClass { let Name = "Imm"; }
class AsmParser {
  bit ShouldEmitMatchRegisterName = true;
  bit ShouldEmitMatchRegisterAltName = false;
  bit AllowDuplicateRegisterNames = false;
  bit HasMnemonicFirst = true;
  bit ReportMultipleNearMisses = false;
}
class AsmParserVariant {
  int Variant = 0;
  string Name = "";
  string CommentDelimiter = "";
  string RegisterPrefix = "";
  string TokenizingCharacters = "[]*!";
  string SeparatorCharacters = " \t,";
  string BreakCharacters = "";
}
class AsmWriter { int PassSubtarget = 0; int Variant = 0; }
class AssemblerPredicate<dag test> { bit AssemblerMatcherPredicate = true; dag AssemblerCondDag = test; }
class RegAltNameIndex;
def NoRegAltName : RegAltNameIndex;
class InstAlias<string text, dag result, int priority = 1, string variant = ""> {
  string AsmString = text;
  dag ResultInst = result;
  int EmitPriority = priority;
  string AsmVariantName = variant;
}
class MnemonicAlias<string old, string new, string variant = ""> {
  string FromMnemonic = old;
  string ToMnemonic = new;
  string AsmVariantName = variant;
}
class TokenAlias<string old, string new> { string FromToken = old; string ToToken = new; }
class PseudoInstExpansion<dag result> { dag ResultInst = result; bit isPseudo = true; }
class CompressPat<dag long, dag short> { dag Input = long; dag Output = short; bit isCompressOnly = false; }
class InstrMapping {
  string FilterClass;
  list<string> RowFields = [];
  list<string> ColFields = [];
  list<string> KeyCol = [];
  list<list<string>> ValueCols = [];
}
class GenericEnum { string FilterClass; string NameField; string ValueField; }
class GenericTable {
  string FilterClass;
  string FilterClassField;
  list<string> Fields;
  list<string> PrimaryKey;
  string PrimaryKeyName;
  bit PrimaryKeyEarlyOut = false;
}
class SearchIndex { GenericTable Table; list<string> Key; bit EarlyOut = false; }
class SearchableTable { list<string> SearchableFields; string EnumNameField = "Name"; string EnumValueField; }
class Register;
class ValueType;
class CCAction;
class CallingConv<list<CCAction> actions> { list<CCAction> Actions = actions; }
class CCPredicateAction<CCAction action> : CCAction { CCAction SubAction = action; }
class CCIf<string test, CCAction action> : CCPredicateAction<action> { string Predicate = test; }
class CCAssignToReg<list<Register> registers> : CCAction { list<Register> RegList = registers; }
class CCAssignToRegTuple<list<string> names> : CCAction { list<string> RegList = names; }
class CCAssignToRegWithShadow<list<Register> registers, list<Register> shadows> : CCAction {
  list<Register> RegList = registers;
  list<Register> ShadowRegList = shadows;
}
class CCPromoteToUpperBitsInType<ValueType type> : CCAction { ValueType DestTy = type; }
foreach word = ["all_of", "any_of", "ascend", "descend", "operand", "slice", "encoder"] in def ""#word;
class CalleeSavedRegs<dag saved> { dag SaveList = saved; }
