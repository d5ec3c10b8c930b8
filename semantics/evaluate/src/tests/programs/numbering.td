// When anonymous numbers are taken.
class Box<int n, int extra = 0> { int Value = !add(n, extra); }
class Nest<int n> { Box Inner = Box<!add(n, 100)>; }
def op;

// A number is taken when a statement is read, even if it makes no record.
multiclass Unused { def : Box<1>; }
if false then def : Box<2>;

// The first expansion keeps that number, and later ones take new numbers.
multiclass Twice<int n> { def : Box<n> { string Own = NAME; } }
defm First : Twice<3>;
defm Second : Twice<4>;
foreach i = 0...2 in def : Nest<i>;

// An anonymous defm has a number too, which can end up in names.
multiclass Named { def _tail; def ""; }
defm : Named;

// Instances are shared by the form of their arguments, and numbered before those in their fields.
def Forms { list<Box> All = [Box<1>, Box<1, 0>, Box<n = 1>, Box<1>, Nest<7>.Inner]; }

// An arm is skipped only when its condition resolves in the same pass. `!cond` skips none.
class Arms<bit flag, int n> {
  bit Late = flag;
  int Early = !if(flag, Box<!add(n, 10)>.Value, Box<!add(n, 11)>.Value);
  int Both = !if(Late, Box<!add(n, 12)>.Value, Box<!add(n, 13)>.Value);
  int Each = !cond(flag: Box<!add(n, 14)>.Value, true: Box<!add(n, 15)>.Value);
  int Constant = !if(true, 0, Box<99>.Value);
}
def UsesArms : Arms<1, 0>;

// `!and` stops at 0, and `!or` only at -1.
class Short<int zero, int one, int ones> {
  int And = !and(zero, Box<!add(zero, 20)>.Value);
  int Or = !or(one, Box<!add(zero, 21)>.Value);
  int All = !or(ones, Box<!add(zero, 22)>.Value);
}
def UsesShort : Short<0, 1, -1>;

// There, a variable does not keep an instance waiting.
multiclass NeverUsed<int x> { def : Box<Nest<!and(0, x)>.Inner.Value>; }

// A parent's pass simplifies such a default too.
class Plain<int x, int y = !or(-1, x)> { int Y = y; }
class Derived<int x, int y = !or(-1, x)> : Plain<y>;

// The arguments of a dag resolve before its operator.
class Order<int n> { dag Node = (Box<!add(n, 30)> Box<!add(n, 31)>); }
def UsesOrder : Order<0>;

// A variable that a pass has met keeps an instance from being made, even if it folds away.
class Pick<bit flag, int n> { int Value = Box<!cond(flag: 40, true: n)>.Value; }
class Partly<int n> : Pick<1, n>;
