// Bits that refer to unset fields stay symbolic.
class Format<bits<4> opcode, bit flag> {
  field bits<16> Word;
  bits<5> rd;
  bit aq;
  let Word{15-12} = opcode;
  let Word{4-7} = rd{3...0};
  let Word{11, 10} = {flag, aq};
  let Word{0} = !cond(flag: flag, true: aq);
}
def Open : Format<0b0110, 1>;
def Closed : Format<9, 1> { let rd = 17; let aq = 0; }
let Word<9-8> = 0b10 in def Outer : Format<1, 1>;

def Numbers {
  bits<4> Negative = -1;
  int Unsigned = Negative;
  bits<70> Wide = -2;
  bits<32> Word = 0xdeadbeef;
  int FromWord = Word;
  bits<3> Part = 0b11010{3-1};
  bits<8> Joined = {Negative, 0b01, ?, 1};
  bits<1> One = true;
  bit Back = One;
  list<bits<2>> Many = [1, 2];
  int Large = 0xffffffffffffffff;
  list<int> Edges = [268435455, 268435456, -268435456, -268435457, -9223372036854775808];
  int Wraps = !add(0x7fffffffffffffff, 1);
  list<int> Shifts = [!shl(1, 63), !sra(-8, 1), !srl(-8, 60), !div(-7, 2), !logtwo(9), !xor(1, 2, 4)];
  int Unknown;
  field int Lenient = !add(Unknown, 1);
}
