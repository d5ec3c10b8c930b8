//! All the C++ that `.td` code can reach: the target's files, and our model of LLVM's own API.
//!
//! Names are looked up much as C++ does, from the inner scope outwards and through base classes.
//! The model hides a declaration of the same name in LLVM's headers.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::Memo;
use crate::run::{Cases, Site, Value};
use crate::source::{Index, Item, ItemId, Kind, SourceFile, is_within};
use crate::syntax::{Name, Parsed, Path, Statement, SyntaxId, parse_body};

/// Declarations of one name.
pub type Items<'i> = SmallVec<[Item<'i>; 4]>;

/// Declarations that can be kept: whether each is the model's, and its number.
type Kept = SmallVec<[(bool, ItemId); 4]>;

/// What a name must be, where it stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Wanted {
    Function,
    Value,
    Type,
    Macro,
}

impl Wanted {
    fn accepts(self, kind: &Kind) -> bool {
        let is_type = matches!(kind, Kind::Class { .. } | Kind::Enum | Kind::Alias);
        match self {
            Wanted::Function => matches!(kind, Kind::Function { .. }),
            Wanted::Value => !is_type,
            Wanted::Type => is_type,
            Wanted::Macro => matches!(kind, Kind::Macro { .. }),
        }
    }
}

/// The declarations of a model and of an index together. What it works out is lazy.
pub struct Program {
    model: &'static Index,
    index: Option<Arc<Index>>,
    /// The class into which `.td` code is compiled.
    home: Name,
    /// The files that define its methods, and whose static functions `.td` code sees.
    homes: Vec<Arc<SourceFile>>,
    lineages: Memo<Name, Arc<[Name]>>,
    /// By the address of the declaration.
    constants: Memo<usize, Value>,
    bodies: Memo<Name, Arc<Statement>>,
    assigned: Memo<usize, bool>,
    resolved: Memo<(SyntaxId, Wanted), Kept>,
    /// By class and name.
    methods: Memo<Name, Arc<Memo<Name, Kept>>>,
    /// The names that always stand for one value.
    pub(crate) named_constants: Memo<SyntaxId, Value>,
    pub(crate) cases: Memo<SyntaxId, Option<Arc<Cases>>>,
}

fn outer_scope(scope: &str) -> Option<&str> {
    (!scope.is_empty()).then(|| scope.rsplit_once("::").map_or("", |(outer, _)| outer))
}

/// A scope without its qualifiers.
pub fn last_name(scope: &str) -> &str {
    scope.rsplit("::").next().unwrap_or(scope)
}

fn is_class(item: &Item<'_>) -> bool {
    matches!(item.kind(), Kind::Class { .. })
}

impl Program {
    /// Without an `index`, only the model and the code in the `.td` files run.
    pub fn new(model: &'static Index, index: Option<Arc<Index>>) -> Program {
        Program {
            model,
            index: index.filter(|index| !index.own_files().is_empty()),
            home: Name::default(),
            homes: Vec::new(),
            lineages: Memo::default(),
            constants: Memo::default(),
            bodies: Memo::default(),
            assigned: Memo::default(),
            resolved: Memo::default(),
            methods: Memo::default(),
            named_constants: Memo::default(),
            cases: Memo::default(),
        }
    }

    /// Makes `.td` code stand in a method of `class`.
    #[must_use]
    pub fn with_home(self, class: Name) -> Program {
        let files = self.index.as_deref().map(Index::own_files).unwrap_or_default().iter();
        let homes =
            files.filter(|file| file.outline().declarations.iter().any(|d| d.scope == class));
        Program { homes: homes.cloned().collect(), home: class, ..self }
    }

    /// The target's C++ files, if it has any.
    pub fn index(&self) -> Option<&Arc<Index>> {
        self.index.as_ref()
    }

    /// The parsed statements of a code block.
    pub fn body(&self, code: &str) -> Arc<Statement> {
        self.bodies
            .get(code)
            .unwrap_or_else(|| self.bodies.insert(code.into(), Arc::new(parse_body(code))))
    }

    pub(crate) fn constant(&self, item: Item<'_>) -> Option<Value> {
        self.constants.get(&std::ptr::from_ref(item.declaration).addr())
    }

    pub(crate) fn remember_constant(&self, item: Item<'_>, value: Value) {
        self.constants.insert(std::ptr::from_ref(item.declaration).addr(), value);
    }

    pub(crate) fn indexed_file(&self, file: &Arc<SourceFile>) -> Option<&Arc<SourceFile>> {
        self.index.as_ref()?.holding(file)
    }

    /// Whether a declaration is in the target's own files.
    pub fn is_own(&self, item: Item<'_>) -> bool {
        self.index.as_ref().is_some_and(|index| index.is_own(item.file))
    }

    /// Whether a declaration is in the model.
    pub fn is_model(&self, item: Item<'_>) -> bool {
        self.model.holding(item.file).is_some()
    }

    /// Whether the model declares a class.
    pub fn is_modelled(&self, class: &str) -> bool {
        self.model
            .named(last_name(class))
            .any(|item| is_class(&item) && *item.inner_scope() == *class)
    }

    /// Whether the class is one of the model's that have no state, such as `MachineFunction`.
    pub(crate) fn is_ambient(&self, class: &str) -> bool {
        self.is_modelled(class) && self.model.named(last_name(class)).all(|item| is_class(&item))
    }

    /// The classes in LLVM's other headers rest on too much that we do not run.
    fn is_runnable(&self, item: Item<'_>) -> bool {
        self.is_own(item) || item.file.is_target_parser()
    }

    pub(crate) fn is_constructible(&self, class: &str) -> bool {
        self.class(class).is_some_and(|item| self.is_model(item) || self.is_runnable(item))
    }

    fn named<'i>(&'i self, name: &str) -> impl Iterator<Item = Item<'i>> {
        self.model.named(name).chain(self.index.iter().flat_map(move |index| index.named(name)))
    }

    pub(crate) fn class(&self, class: &str) -> Option<Item<'_>> {
        self.named(last_name(class)).find(|item| is_class(item) && &*item.inner_scope() == class)
    }

    /// The class and all its bases, nearest first. A namespace has only itself.
    pub fn lineage(&self, class: &str) -> Arc<[Name]> {
        if let Some(lineage) = self.lineages.get(class) {
            return lineage;
        }
        let mut lineage: Vec<Name> = vec![class.into()];
        let mut next = 0;
        while let Some(class) = lineage.get(next).map(|class| self.class(class)) {
            next += 1;
            let Some(Kind::Class { bases }) = class.map(Item::kind) else {
                // No file has the classes that `llvm-tblgen` generates, such as `NAMEGenInstrInfo`.
                let role =
                    lineage[next - 1].rsplit_once("Gen").filter(|(_, role)| role.ends_with("Info"));
                let base = role.map(|(_, role)| Name::from(format!("Target{role}")));
                lineage.extend(base.filter(|base| !lineage.contains(base)));
                continue;
            };
            for base in bases {
                let declared = self
                    .named(base)
                    .filter(is_class)
                    .min_by_key(|base| Some(base.scope()) != class.map(Item::scope));
                let base = declared.map_or_else(|| base.clone(), Item::inner_scope);
                if !lineage.contains(&base) {
                    lineage.push(base);
                }
            }
        }
        self.lineages.insert(class.into(), lineage.into())
    }

    /// Whether `class` is `base`, or derives from it.
    pub fn derives_from(&self, class: &str, base: &str) -> bool {
        class == base || self.lineage(class).iter().any(|each| &**each == base)
    }

    /// The classes of the target that derive from `class`.
    pub fn descendants(&self, class: &str) -> Vec<Name> {
        let mut found: Vec<Name> = vec![class.into()];
        let mut next = 0;
        while let (Some(index), Some(base)) = (&self.index, found.get(next).cloned()) {
            next += 1;
            for derived in index.derived(last_name(&base)).map(Item::inner_scope) {
                if !found.contains(&derived) {
                    found.push(derived);
                }
            }
        }
        found.split_off(1)
    }

    /// The fields that an object of the class has in the interpreter, those of its bases first.
    pub fn fields(&self, class: &str) -> Vec<Item<'_>> {
        let own_fields = |class: &Name| -> Vec<Item<'_>> {
            if self.is_modelled(class) {
                return self.model.fields(class).collect();
            }
            let fields = self.index.iter().flat_map(|index| index.fields(class));
            fields.filter(|&field| self.is_runnable(field)).collect()
        };
        self.lineage(class).iter().rev().flat_map(own_fields).collect()
    }

    fn in_scope<'i>(&self, candidates: &Items<'i>, scope: &str) -> Items<'i> {
        let mut found = Items::new();
        for class in self.lineage(scope).iter() {
            found.extend(candidates.iter().copied().filter(|item| item.scope() == class));
            if found.first().is_some_and(|&first| self.is_model(first)) {
                found.retain(|item| self.is_model(*item) || self.is_own(*item));
            }
            if !found.is_empty() {
                break;
            }
        }
        found
    }

    /// The `wanted` declarations of a name in a class, or else in its nearest base that has some.
    pub fn members(&self, class: &str, name: &str, wanted: impl Fn(&Kind) -> bool) -> Items<'_> {
        self.in_scope(&self.named(name).filter(|item| wanted(item.kind())).collect(), class)
    }

    /// The methods of a value that the interpreter holds natively. LLVM's would need its fields.
    pub(crate) fn model_methods(&self, class: &str, name: &str) -> Items<'_> {
        self.model.named(name).filter(|item| &**item.scope() == class && item.has_body()).collect()
    }

    fn keep(&self, items: &Items<'_>) -> Kept {
        let keep = |&item: &Item<'_>| match self.model.id_of(item) {
            Some(id) => Some((true, id)),
            None => Some((false, self.index.as_ref()?.id_of(item)?)),
        };
        items.iter().filter_map(keep).collect()
    }

    fn kept(&self, kept: &Kept) -> Items<'_> {
        let index =
            |is_model: bool| self.index.as_deref().filter(|_| !is_model).unwrap_or(self.model);
        kept.iter().map(|&(is_model, id): &(bool, ItemId)| index(is_model).item(id)).collect()
    }

    /// Whether any of the target's code may assign a field, but its declaration.
    pub(crate) fn is_assigned(&self, field: Item<'_>) -> bool {
        let key = std::ptr::from_ref(field.declaration).addr();
        let assigns = |file: &Arc<SourceFile>| {
            let text = file.text();
            memchr::memmem::find_iter(text.as_bytes(), field.name()).any(|at| {
                let (before, after) = (&text[..at], text[at + field.name().len()..].trim_start());
                let is_word = !before.ends_with(|c: char| c.is_alphanumeric() || c == '_');
                let is_declaration =
                    Arc::ptr_eq(file, field.file) && at == field.declaration.name.start;
                let operator = after.trim_start_matches(['+', '-', '*', '|', '&', '^']);
                let is_stepped = ["++", "--"]
                    .iter()
                    .any(|step| before.ends_with(step) || after.starts_with(step));
                is_word
                    && !is_declaration
                    && (is_stepped || operator.starts_with('=') && !operator.starts_with("=="))
            })
        };
        let mut files = self.index.iter().flat_map(|index| index.own_files());
        self.assigned.get(&key).unwrap_or_else(|| self.assigned.insert(key, files.any(assigns)))
    }

    /// The functions of this name in a class, or else in its nearest base that has some.
    pub fn methods(&self, class: &str, name: &str) -> Items<'_> {
        let known = self.methods.get(class);
        let known = known.unwrap_or_else(|| self.methods.insert(class.into(), Arc::default()));
        self.kept(&known.get(name).unwrap_or_else(|| {
            let items = self.members(class, name, |kind| Wanted::Function.accepts(kind));
            known.insert(name.into(), self.keep(&items))
        }))
    }

    /// What a path means at the site where it is written.
    pub(crate) fn resolve(&self, path: &Path, site: &Site, wanted: Wanted) -> Items<'_> {
        let find = || self.lookup(path, site, |kind| wanted.accepts(kind));
        let Some(id) = path.id else { return find() };
        let known = self.resolved.get(&(id, wanted));
        self.kept(&known.unwrap_or_else(|| self.resolved.insert((id, wanted), self.keep(&find()))))
    }

    fn lookup(&self, path: &Path, site: &Site, wanted: impl Fn(&Kind) -> bool) -> Items<'_> {
        let homes = match &site.file {
            Some(file) => std::slice::from_ref(file),
            None => &self.homes,
        };
        let is_home = |item: &Item<'_>| homes.iter().any(|home| Arc::ptr_eq(home, item.file));
        let in_model = site.file.as_ref().is_some_and(|file| self.model.holding(file).is_some());
        let is_visible = |item: &Item<'_>| {
            let is_shared = matches!(item.kind(), Kind::Function { .. } | Kind::Variable)
                && !item.declaration.is_local;
            is_home(item)
                || !in_model && (is_shared || item.declaration.in_class || item.file.is_header())
        };
        let mut candidates: Items<'_> =
            self.named(&path.name).filter(|item| wanted(item.kind()) && is_visible(item)).collect();
        if candidates.is_empty() {
            return candidates;
        }
        candidates.sort_by_key(|item| (!self.is_model(*item), !is_home(item)));
        if !path.scope.is_empty() {
            let found = self.in_scope(&candidates, &path.scope);
            if !found.is_empty() {
                return found;
            }
            // The qualifier is relative to some scope that is open here.
            candidates.retain(|item| is_within(item.scope(), &path.scope));
            let scope = candidates.first().map(|item| item.scope());
            let is_clear = candidates.iter().all(|item| Some(item.scope()) == scope);
            return if is_clear { candidates } else { Items::new() };
        }
        let own_files = self.index.iter().flat_map(|index| index.own_files());
        let headers = own_files.filter(|file| file.is_header() && !in_model);
        let used = homes
            .iter()
            .chain(headers)
            .flat_map(|home| &home.outline().used_namespaces)
            .map(|name| &**name);
        // C++ also looks in the namespaces of the arguments' types, which are not known here. If
        // no open scope has the name and the code compiles, a sole namespace that has it is meant.
        let first = candidates[0].scope();
        let is_free = |item: &Item<'_>| {
            item.scope() == first
                && matches!(item.kind(), Kind::Function { .. })
                && self.class(first).is_none()
        };
        let own =
            candidates.iter().filter(|item| self.is_model(**item) == self.is_model(candidates[0]));
        let used = used.chain(own.into_iter().all(is_free).then_some(&**first));
        let mut scopes =
            std::iter::successors(Some(if path.is_global { "" } else { &*site.scope }), |scope| {
                outer_scope(scope)
            })
            .chain(used);
        scopes
            .find_map(|scope| {
                Some(self.in_scope(&candidates, scope)).filter(|found| !found.is_empty())
            })
            .unwrap_or_default()
    }

    /// The declarations that a name in `.td` code could mean.
    pub fn lookup_from_td(&self, path: &Path) -> Items<'_> {
        let site = Site { file: None, scope: self.home.clone(), this: None };
        self.lookup(path, &site, |_| true)
    }

    /// The class that a field or the result of a function has, by its last name.
    pub fn class_of(&self, item: Item<'_>) -> Option<Name> {
        let ty = match item.parsed() {
            Parsed::Variable(variable) => &variable.ty,
            Parsed::Function(function) => &function.result,
            _ => return None,
        };
        self.named(&ty.path.name).find(is_class).map(Item::inner_scope)
    }
}
