// Parents, lets, redeclarations, multiclasses and sets.
class Sized { int Size = 4; string Tag = NAME; int Double = !mul(Size, 2); }
class Wide { bits<4> Size = 9; int Extra = 1; }

// Parents from left to right, then enclosing lets, then the body. Fields resolve last.
let Size = 5, Extra = 2 in def Layers : Sized, Wide { let Extra = 3; }

// A redeclared field keeps its position and type.
def Again : Sized { bit Size = 1; string Tag; }

// A let around a defm overrides the prototype's body.
multiclass Short { def _rr : Sized { let Size = 2; } def pre#NAME : Sized; }
let Size = 8 in defm ADD : Short;
multiclass Longer<int n = 1> : Short { let Size = n in defm _x : Short, Wide; }
defm SUB : Longer<n = 6>;

// Globals are text in names and after `#`. Locals are substituted.
defvar global = "G";
foreach local = ["a", "b"] in def global#local { string Joined = global # global # local; }
def Trailing# : Sized;

// A declared class is completed in place, and earlier records gain no fields.
class Later;
def Early : Later;
class Heir : Later;
class Later : Sized { Later Next = ?; }
def Late : Later { let Next = Early; Sized Up = Heir<>; }

// Superclasses list in post-order, twice for a diamond.
class Left : Sized;
class Right : Sized;
def Diamond : Left, Right;

// A set has anonymous defs, but not instances.
defset list<Sized> Set = {
  def : Sized { Sized Other = Left<>; }
  defset list<Left> Inner = { def Member : Left; }
}
def Sets { list<Sized> Outer = Set; list<Left> Nested = Inner; }

// A default may use earlier arguments, or a record that is called like the argument.
class Defaults<int a, int b = !add(a, 1), Sized Layers = Layers> { list<int> Both = [a, b, Layers.Size]; }
def Defaulted : Defaults<1>;

// A multiclass that names itself copies what it has so far.
multiclass Self { def _a; defm _b : Self; }
defm Me : Self;

// Loops and branches wait inside a multiclass until their values are known.
multiclass Waits<list<int> items, bit flag> {
  foreach item = items in {
    defvar twice = !mul(item, 2);
    if flag then def _yes#twice; else def _no#twice;
  }
}
defm W : Waits<[1, 2], 1>, Waits<[3], 0>;
foreach i = {3-1, 7} in def Down#i;
deftype Sizes = list<int>;
def Aliased { Sizes All = [1]; }
