// Vectors, sets, maps and the algorithms on them. Each is a list here: a set keeps the order of
// insertion, and a map is a list of pairs.

struct __List {
  void __add(size_t at, auto item) { __splice(at, 0, std::make_tuple(item)); }
  long __find(auto key) const {
    for (long i = 0; i < size(); ++i) if ((__isMap() ? begin()[i].first : begin()[i]) == key) return i;
    return size();
  }
  auto find(auto key) { return begin() + __find(key); }
  bool contains(auto key) const { return __find(key) != size(); }
  size_t count(auto key) const { return contains(key); }
  auto lookup(auto key) const { return contains(key) ? (*this)[key] : __element(); }
  auto insert(auto item) {
    long at = __find(__isMap() ? item.first : item);
    bool is_new = at == size();
    if (is_new) push_back(item);
    return std::make_pair(begin() + at, is_new);
  }
  auto emplace(auto key, auto value) { return insert(std::make_pair(key, value)); }
  auto try_emplace(auto key, auto value) { return emplace(key, value); }
  auto try_emplace(auto key) { return emplace(key, __element()); }
  auto insert(auto position, auto item) {
    if (__is_iterator(item)) { insert_range(make_range(position, item)); return end(); }
    __add(position - begin(), item);
    return position;
  }
  auto insert(auto position, auto first, auto last) { __splice(position - begin(), 0, make_range(first, last)); return position; }
  void insert_range(auto items) { for (auto item : items) insert(item); }
  auto erase(auto where) {
    if (__is_iterator(where)) return erase(where, where + 1);
    bool is_there = contains(where);
    if (is_there) __splice(__find(where), 1, {});
    return is_there;
  }
  auto erase(auto first, auto last) { __splice(first - begin(), last - first, {}); return first; }
  void append(auto items) { __splice(size(), 0, items); }
  void append(auto first, auto last) {
    if (__is_iterator(first)) append(make_range(first, last));
    else for (size_t i = 0; i < first; ++i) push_back(last);
  }
  void assign(auto first, auto last) { clear(); append(first, last); }
  void truncate(size_t count) { __splice(count, size() - count, {}); }
  void fill(auto value) { for (auto &item : *this) item = value; }
  auto drop_back(size_t count = 1) const { return take_front(size() - count); }
  auto take_back(size_t count = 1) const { return count >= size() ? *this : drop_front(size() - count); }
  auto take_front() const { return take_front(1); }
  bool equals(auto other) const { return *this == other; }
  bool test(size_t bit) const { return (*this)[bit]; }
  void set(size_t bit) { (*this)[bit] = true; }
  size_t count() const { return llvm::count(*this, true); }
  bool any() const { return count() > 0; }
  bool none() const { return count() == 0; }
  bool all() const { return count() == size(); }
};

auto make_range(auto first, auto last) { return ArrayRef<auto>(first, last); }
auto makeArrayRef(auto items) { return items; }
auto makeArrayRef(auto first, auto last) { return make_range(first, last); }
auto drop_begin(auto items, size_t count = 1) { return items.drop_front(count); }
auto drop_end(auto items, size_t count = 1) { return items.drop_back(count); }
auto to_vector(auto items) { return items; }
auto __items(auto &range) {
  std::vector<auto> items;
  for (auto at = range.begin(); at != range.end(); ++at) items.push_back(*at);
  return items;
}
auto seq(auto first, auto last) { std::vector<auto> all; for (; first < last; ++first) all.push_back(first); return all; }
auto seq(auto count) { return seq(count - count, count); }
auto zip(auto a, auto b) {
  std::vector<auto> pairs;
  for (size_t i = 0; i < a.size() && i < b.size(); ++i) pairs.push_back(std::make_pair(a[i], b[i]));
  return pairs;
}
struct __Numbered {
  size_t Index;
  auto Item = nullptr;
  __Numbered(size_t index, auto item) : Index(index), Item(item) {}
  size_t index() const { return Index; }
  auto value() const { return Item; }
};
auto enumerate(auto items) {
  std::vector<auto> all;
  for (auto item : items) all.push_back(__Numbered(all.size(), item));
  return all;
}
auto adl_begin(auto &items) { return items.begin(); }
auto adl_end(auto &items) { return items.end(); }
void append_range(auto &to, auto items) { to.append(items); }
long count(auto items, auto wanted) { long n = 0; for (auto x : items) if (x == wanted) ++n; return n; }
auto find(auto &items, auto wanted) { return std::find(items.begin(), items.end(), wanted); }
auto find_if(auto &items, auto test) { return std::find_if(items.begin(), items.end(), test); }
auto copy(auto items, auto to) { return std::copy(items.begin(), items.end(), to); }
auto lower_bound(auto &items, auto value) { return std::lower_bound(items.begin(), items.end(), value); }
auto lower_bound(auto &items, auto value, auto less) { return std::lower_bound(items.begin(), items.end(), value, less); }
void replace(auto &items, auto old, auto with) { for (auto &x : items) if (x == old) x = with; }
void erase_if(auto &items, auto test) { for (auto at = items.begin(); at != items.end();) if (test(*at)) items.erase(at); else ++at; }
void sort(auto &items) { std::sort(items.begin(), items.end()); }
void sort(auto &items, auto less) { std::sort(items.begin(), items.end(), less); }
void stable_sort(auto &items, auto less) { sort(items, less); }
auto to_underlying(auto value) { return value; }

namespace std {
auto next(auto at, long count = 1) { for (; count > 0; --count) ++at; return at; }
auto prev(auto at, long count = 1) { for (; count > 0; --count) --at; return at; }
long distance(auto at, auto last) { long count = 0; for (; at != last; ++at) ++count; return count; }
auto find(auto at, auto last, auto wanted) { while (at != last && !(*at == wanted)) ++at; return at; }
auto find_if(auto at, auto last, auto test) { while (at != last && !test(*at)) ++at; return at; }
bool any_of(auto first, auto last, auto test) { return find_if(first, last, test) != last; }
bool all_of(auto at, auto last, auto test) { while (at != last && test(*at)) ++at; return at == last; }
auto lower_bound(auto at, auto last, auto value) { while (at != last && *at < value) ++at; return at; }
auto lower_bound(auto at, auto last, auto value, auto less) { while (at != last && less(*at, value)) ++at; return at; }
auto copy(auto at, auto last, auto to) { for (; at != last; ++at, ++to) *to = *at; return to; }
void fill(auto at, auto last, auto value) { for (; at != last; ++at) *at = value; }
void iota(auto at, auto last, auto value) { for (; at != last; ++at) *at = value++; }
void reverse(auto first, auto last) { for (--last; first < last; ++first, --last) swap(*first, *last); }
void sort(auto first, auto last, auto less) {
  for (auto next = first; next != last; ++next)
    for (auto at = next; at != first && less(*at, *(at - 1)); --at) swap(*at, *(at - 1));
}
void sort(auto first, auto last) { sort(first, last, [](auto a, auto b) { return a < b; }); }
}
