// One body meets one element again, after what it reads has changed.

class Exists<list<string> names> {
  list<bit> Found = !foreach(name, names, !exists<Exists>(name));
}
def Before : Exists<["Middle"]>;
def Middle : Exists<[]>;
def After : Exists<["Middle"]>;

class Base;
class Late;
def Heir : Late;
class AreBases<list<Late> items> {
  list<bit> Answers = !foreach(item, items, !isa<Base>(item));
}
def Early : AreBases<[Heir]>;
class Late : Base;
def Completed : AreBases<[Heir]>;

class Double<int number> { int Value = !add(number, number); }
class Doubles<list<int> numbers> {
  list<int> Values = !foreach(number, numbers, Double<number>.Value);
}
def Few : Doubles<[1, 2]>;
def More : Doubles<[2, 3, 1]>;

// All bits of one value, which is as wide, wider, a number, or partly unknown.
class Spread<bits<4> same, bits<8> wide, int number> {
  bits<4> Same = same;
  bits<4> Low = wide{3-0};
  bits<4> Number = number;
}
def Known : Spread<5, 0xa3, 9>;
def Partly : Spread<{1, ?, 0, ?}, {?, ?, ?, ?, 0, 1, 1, ?}, -1>;
