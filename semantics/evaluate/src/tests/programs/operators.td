// Strings, lists and dags, folded in records and stuck in classes.
def op; def other;
class Stuck<int n, string s, list<int> l, dag d> {
  string Text = !strconcat(s, "-", !interleave(l, ", ")) # n;
  list<string> Parts = [!substr(s, 1), !substr(s, 0, n), !toupper(s), !tolower(s), !subst("b", "--", s), !repr(d)];
  list<int> Numbers = [!find(s, "b"), !find(s, "z", 1), !size(s), !empty(l), !head(l), l[n], !not(n), !initialized(n)];
  list<list<int>> Lists = [!tail(l), l[0...n], l[n,], l # [9], !listremove(l, [2]), !listsplat(n, 2), !range(l), !range(9, n, -3)];
  list<int> Flat = !listflatten([l, l]);
  list<int> Mapped = !foreach(x, !filter(y, l, !gt(y, n)), !mul(x, x));
  int Sum = !foldl(0, l, sum, x, !add(sum, x, n));
  list<bit> Compared = [!eq(s, "abc"), !ne(n, 1), !le(s, "b"), !lt(n, 0b10), !ge(n, 2)];
  list<dag> Dags = [!con(d, (op 3:$c)), !setdagop(d, other), !setdagarg(d, "a", 7), !setdagname(d, 1, "z"), !dag(op, l, ?)];
  dag Swapped = !foreach(x, (op other, (op op)), !subst(op, other, x));
  dag Taken = (!getdagop(d) !getdagarg<int>(d, 0), !getdagarg<string>(d, "a"), !getdagname(d, 0), !getdagname(d, 1));
}
def Folded : Stuck<1, "abc", [1, 2, 3], (op:$name 1:$a, "two")>;

// Code keeps its format through concatenation, and strings print unescaped.
def Strings {
  code Block = [{ return "x"; }];
  string Grown = "a" # Block;
  code Plain = "tab\there" " and \"more\"";
  string First = !interleave([Block, "b"], "");
  string Second = !interleave(["a", Block], "");
  int Bytes = !size("é");
  string Record = !repr(Folded.Swapped) # !repr(other);
}
/* Comments /* nest */, and names may start with digits. */
def 8bit;
