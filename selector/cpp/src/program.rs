//! All the C++ that `.td` code can reach: the target's files, and our model of LLVM's own API.
//!
//! Names are looked up much as C++ does, from the inner scope outwards and through base classes.
//! The model hides a declaration of the same name in LLVM's headers.

use std::hash::Hash;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use evaluate::World;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::llvm::{Opcodes, Types, model};
use super::navigation::{Hook, Label};
use super::run::{Site, Value};
use super::source::{Index, Item, Kind, SourceFile, is_within};
use super::subtarget::Getters;
use super::syntax::{Name, Parsed, Path, Statement, parse_body};

pub(crate) type Items<'i> = SmallVec<[Item<'i>; 4]>;

/// A map that only grows, and that threads share.
pub(crate) struct Memo<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub(crate) fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: std::borrow::Borrow<Q>,
    {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned()
    }

    pub(crate) fn insert(&self, key: K, value: V) -> V {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, value.clone());
        value
    }
}

/// The classes of the target that play LLVM's roles, or the model's where it has none.
pub(crate) struct Classes {
    pub(crate) selector: Name,
    pub(crate) subtarget: Name,
    pub(crate) lowering: Name,
    /// The files with which `.td` code is compiled, and whose static functions it sees.
    homes: Vec<Arc<SourceFile>>,
}

/// What is known of the C++ of one [`World`], whatever the subtarget. Everything in it is lazy.
pub struct Library {
    target: String,
    index: Option<Arc<Index>>,
    classes: OnceLock<Classes>,
    types: OnceLock<Types>,
    opcodes: OnceLock<Opcodes>,
    getters: OnceLock<Getters>,
    labels: Memo<Hook, Arc<[Label]>>,
    lineages: Memo<Name, Arc<[Name]>>,
    /// By the address of the declaration.
    constants: Memo<usize, Value>,
    bodies: Memo<Name, Arc<Statement>>,
}

fn outer_scope(scope: &str) -> Option<&str> {
    (!scope.is_empty()).then(|| scope.rsplit_once("::").map_or("", |(outer, _)| outer))
}

pub(crate) fn last_name(scope: &str) -> &str {
    scope.rsplit("::").next().unwrap_or(scope)
}

fn is_class(item: &Item<'_>) -> bool {
    matches!(item.kind(), Kind::Class { .. })
}

impl Library {
    /// Without an `index`, only the code in the `.td` files runs.
    pub fn new(world: &World, index: Option<Arc<Index>>) -> Library {
        let target = world.derived_in_order("Target").next();
        Library {
            target: target.map(|target| target.name().into_owned()).unwrap_or_default(),
            index: index.filter(|index| !index.own_files().is_empty()),
            classes: OnceLock::new(),
            types: OnceLock::new(),
            opcodes: OnceLock::new(),
            getters: OnceLock::new(),
            labels: Memo::default(),
            lineages: Memo::default(),
            constants: Memo::default(),
            bodies: Memo::default(),
        }
    }

    /// The target's C++ files, if it has any.
    pub fn index(&self) -> Option<&Arc<Index>> {
        self.index.as_ref()
    }

    pub(crate) fn types(&self, world: &World) -> &Types {
        self.types.get_or_init(|| Types::new(world))
    }

    pub(crate) fn opcodes(&self) -> &Opcodes {
        self.opcodes.get_or_init(|| Opcodes::new(self.index.as_deref()))
    }

    pub(crate) fn getters(&self, world: &World) -> &Getters {
        self.getters.get_or_init(|| Getters::new(world))
    }

    pub(crate) fn body(&self, code: &str) -> Arc<Statement> {
        self.bodies
            .get(code)
            .unwrap_or_else(|| self.bodies.insert(code.into(), Arc::new(parse_body(code))))
    }

    pub(crate) fn labels(&self, hook: Hook) -> Arc<[Label]> {
        self.labels
            .get(&hook)
            .unwrap_or_else(|| self.labels.insert(hook, self.find_labels(hook).into()))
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

    pub(crate) fn is_own(&self, item: Item<'_>) -> bool {
        self.index.as_ref().is_some_and(|index| index.is_own(item.file))
    }

    pub(crate) fn is_model(&self, item: Item<'_>) -> bool {
        model().holding(item.file).is_some()
    }

    pub(crate) fn is_modelled(&self, class: &str) -> bool {
        model().named(class).any(|item| is_class(&item))
    }

    /// Whether the class is one of the model's that have no state, such as `MachineFunction`.
    pub(crate) fn is_ambient(&self, class: &str) -> bool {
        self.is_modelled(class) && model().named(class).all(|item| is_class(&item))
    }

    /// The classes in LLVM's headers rest on too much that we do not run.
    pub(crate) fn is_constructible(&self, class: &str) -> bool {
        self.class(class).is_some_and(|item| self.is_model(item) || self.is_own(item))
    }

    fn named<'i>(&'i self, name: &str) -> impl Iterator<Item = Item<'i>> {
        model().named(name).chain(self.index.iter().flat_map(move |index| index.named(name)))
    }

    fn class(&self, class: &str) -> Option<Item<'_>> {
        self.named(last_name(class)).find(|item| is_class(item) && &*item.inner_scope() == class)
    }

    /// The class and all its bases, nearest first. A namespace has only itself.
    pub(crate) fn lineage(&self, class: &str) -> Arc<[Name]> {
        if let Some(lineage) = self.lineages.get(class) {
            return lineage;
        }
        let mut lineage: Vec<Name> = vec![class.into()];
        let mut next = 0;
        while let Some(class) = lineage.get(next).map(|class| self.class(class)) {
            next += 1;
            let Some(Kind::Class { bases }) = class.map(Item::kind) else { continue };
            for base in bases {
                let declared = self
                    .named(base)
                    .filter(is_class)
                    .min_by_key(|base| Some(base.scope()) != class.map(Item::scope));
                let base = match declared {
                    Some(base) => base.inner_scope(),
                    None if base.ends_with("GenSubtargetInfo") => "TargetSubtargetInfo".into(),
                    None => base.clone(),
                };
                if !lineage.contains(&base) {
                    lineage.push(base);
                }
            }
        }
        self.lineages.insert(class.into(), lineage.into())
    }

    pub(crate) fn derives_from(&self, class: &str, base: &str) -> bool {
        class == base || self.lineage(class).iter().any(|each| &**each == base)
    }

    /// The classes of the target that derive from `class`.
    pub(crate) fn descendants(&self, class: &str) -> Vec<Name> {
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
    pub(crate) fn fields(&self, class: &str) -> Vec<Item<'_>> {
        if self.is_modelled(class) && !self.is_ambient(class) {
            return model().fields(class).collect();
        }
        let lineage = self.lineage(class);
        let fields = lineage
            .iter()
            .rev()
            .flat_map(|class| self.index.iter().flat_map(|index| index.fields(class)));
        fields.filter(|&field| self.is_own(field)).collect()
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

    pub(crate) fn members(
        &self,
        class: &str,
        name: &str,
        wanted: impl Fn(&Kind) -> bool,
    ) -> Items<'_> {
        self.in_scope(&self.named(name).filter(|item| wanted(item.kind())).collect(), class)
    }

    /// The methods of a value that the interpreter holds natively. LLVM's would need its fields.
    pub(crate) fn model_methods(&self, class: &str, name: &str) -> Items<'_> {
        model().named(name).filter(|item| &**item.scope() == class && item.has_body()).collect()
    }

    pub(crate) fn lookup(
        &self,
        path: &Path,
        site: &Site,
        wanted: impl Fn(&Kind) -> bool,
    ) -> Items<'_> {
        let homes = match &site.file {
            Some(file) => std::slice::from_ref(file),
            None => &self.classes().homes,
        };
        let is_home = |item: &Item<'_>| homes.iter().any(|home| Arc::ptr_eq(home, item.file));
        let in_model = site.file.as_ref().is_some_and(|file| model().holding(file).is_some());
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
        let used =
            homes.iter().flat_map(|home| &home.outline().used_namespaces).map(|name| &**name);
        // A function on condition codes is found through the type of its argument.
        let used = used.chain(path.name.contains("SetCC").then_some("ISD"));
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

    /// The name by which an enumerator is known, if it is the opcode of an `SDNode`.
    pub(crate) fn opcode_of(&self, item: Item<'_>) -> Option<String> {
        let scope = item.scope().strip_suffix("::NodeType").unwrap_or(item.scope());
        let is_opcode = matches!(item.kind(), Kind::Enumerator { .. })
            && scope.ends_with("ISD")
            && !self.is_model(item);
        let name = is_opcode.then(|| format!("{scope}::{}", item.name()))?;
        (scope != "ISD" || self.opcodes().number(&name).is_some()).then_some(name)
    }

    pub(crate) fn classes(&self) -> &Classes {
        self.classes.get_or_init(|| {
            let index = self.index.as_deref();
            let subtarget = index.and_then(|index| self.find_subtarget(index));
            let subtarget = subtarget.unwrap_or_else(|| "TargetSubtargetInfo".into());
            let selector = index.and_then(|index| self.find_selector(index));
            let selector = selector.unwrap_or_else(|| "SelectionDAGISel".into());
            let lowering =
                self.find_lowering(&subtarget).unwrap_or_else(|| "TargetLowering".into());
            let files = index.map(Index::own_files).unwrap_or_default().iter();
            let homes = files
                .filter(|file| file.outline().declarations.iter().any(|d| d.scope == selector));
            Classes { homes: homes.cloned().collect(), selector, subtarget, lowering }
        })
    }

    /// One folder can hold several targets, so the generated names tell them apart.
    fn find_subtarget(&self, index: &Index) -> Option<Name> {
        let generated = format!("{}GenSubtargetInfo", self.target);
        let named = index.derived(&generated).next();
        named
            .or_else(|| index.derived("TargetSubtargetInfo").find(|&item| self.is_own(item)))
            .map(Item::inner_scope)
    }

    fn find_selector(&self, index: &Index) -> Option<Name> {
        let classes = self.descendants("SelectionDAGISel");
        let generated = format!("{}GenDAGISel.inc", self.target);
        let mut includes = index.own_files().iter().flat_map(|file| &file.outline().includes);
        let host =
            includes.find(|include| include.path == generated && classes.contains(&include.scope));
        host.map(|include| include.scope.clone()).or_else(|| classes.first().cloned())
    }

    fn find_lowering(&self, subtarget: &str) -> Option<Name> {
        let classes = self.descendants("TargetLowering");
        let fields = self.fields(subtarget).into_iter().rev();
        let mut declarations = fields.map(|field| field.text());
        let held = declarations.find_map(|text| {
            let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            words.find_map(|word| classes.iter().find(|class| last_name(class) == word))
        });
        held.or(classes.first()).cloned()
    }

    /// The declarations that a name in `.td` code could mean.
    pub(crate) fn lookup_from_td(&self, path: &Path) -> Items<'_> {
        let site = Site { file: None, scope: self.classes().selector.clone(), this: None };
        self.lookup(path, &site, |_| true)
    }

    /// The class that a field or the result of a function has, by its last name.
    pub(crate) fn class_of(&self, item: Item<'_>) -> Option<Name> {
        let ty = match item.parsed() {
            Parsed::Variable(variable) => &variable.ty,
            Parsed::Function(function) => &function.result,
            _ => return None,
        };
        self.named(&ty.path.name).find(is_class).map(Item::inner_scope)
    }
}
