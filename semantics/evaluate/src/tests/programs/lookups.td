// Casts, !exists and !instances succeed early, and give up only in the final pass.
class Node { Node Link = ?; }
def Loop : Node { let Link = Loop; int Self = !exists<Node>("Loop"); int Missing = !exists<Node>("R2"); }

class Linked<string to> : Node { let Link = !cast<Node>(to); }
multiclass Pair { def _a : Node; def _b : Linked<NAME # "_a">; }
defm P : Pair;
class Named : Node { Node Me = !cast<Node>(NAME); }
def : Named;

class Reg;
def R10 : Reg; def R2 : Reg; def R02 : Reg; def Rd : Reg; def R1_10 : Reg; def R1_9 : Reg;
defvar sofar = !instances<Reg>();
class Lister { list<Reg> All = !instances<Reg>("^R[[:digit:]]+$"); }
def R3 : Reg;
def Lists : Lister {
  list<Reg> Before = sofar;
  // These are POSIX expressions: `\d` is the letter.
  list<Reg> Letter = !instances<Reg>("R\\d");
  list<bit> Matches = [!match("a]b", "a[]x]b"), !match("a\\b", "a[\\]b"), !match("aab", "^a{2}b$"), !match("{", "{")];
}
if !exists<Reg>("R99") then def Yes; else def No;

class Sub : Reg;
class Asks<Reg r> { int IsSub = !isa<Sub>(r); int IsReg = !isa<Reg>(r); int IsInt = !isa<int>(r); }
def Asked : Asks<R2>;
