//! Where the C++ files define or handle what the `.td` files name.

use std::fmt;

use evaluate::{RecordId, World};

use super::{CppPlace, Library};
use cpp::source::{Item, Kind};
use cpp::syntax::{Name, Path};
use cpp::{Items, last_name};

/// A function through which LLVM hands a node or an instruction to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in LLVM")]
pub enum Hook {
    LowerOperation,
    ReplaceNodeResults,
    PerformDagCombine,
    Preprocess,
    Select,
    CustomInserter,
}

impl Hook {
    /// Those that take a node.
    pub const OF_NODES: [Hook; 4] =
        [Hook::LowerOperation, Hook::ReplaceNodeResults, Hook::PerformDagCombine, Hook::Select];

    /// Its name in C++.
    pub fn function(self) -> &'static str {
        match self {
            Hook::LowerOperation => "LowerOperation",
            Hook::ReplaceNodeResults => "ReplaceNodeResults",
            Hook::PerformDagCombine => "PerformDAGCombine",
            Hook::Preprocess => "PreprocessISelDAG",
            Hook::Select => "Select",
            Hook::CustomInserter => "EmitInstrWithCustomInserter",
        }
    }
}

impl fmt::Display for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.function())
    }
}

/// A `case scope::name:` in a hook.
pub(crate) struct Label {
    scope: String,
    name: String,
    place: CppPlace,
}

/// Definitions where there are some, and else declarations.
fn places(mut items: Items<'_>) -> Vec<CppPlace> {
    if items.iter().any(|item| item.has_body()) {
        items.retain(|item| item.has_body());
    }
    let mut places: Vec<CppPlace> = items.into_iter().map(Item::place).collect();
    places.dedup();
    places
}

impl Library {
    /// The classes whose methods an object of this class may run, the most derived first.
    pub(crate) fn family(&self, class: &str) -> Vec<Name> {
        let mut family = self.descendants(class);
        // A subclass that includes another matcher table belongs to another target.
        family.retain(|class| !self.hosts_other_target(class));
        family.reverse();
        family.extend(self.lineage(class).iter().cloned());
        family
    }

    fn hosts_other_target(&self, class: &str) -> bool {
        let files = self.index().map(|index| index.own_files()).unwrap_or_default();
        let mut includes = files.iter().flat_map(|file| &file.outline().includes);
        includes.any(|include| &*include.scope == class && include.path.ends_with("GenDAGISel.inc"))
    }

    fn declared_in(&self, classes: &[Name], name: &str) -> Items<'_> {
        let Some(index) = self.index() else { return Items::new() };
        classes
            .iter()
            .flat_map(|class| index.named(name).filter(move |item| item.scope() == class))
            .collect()
    }

    fn hook_classes(&self, hook: Hook) -> Vec<Name> {
        let classes = self.classes();
        let selects = matches!(hook, Hook::Preprocess | Hook::Select);
        self.family(if selects { &classes.selector } else { &classes.lowering })
    }

    pub(crate) fn find_labels(&self, hook: Hook) -> Vec<Label> {
        let family = self.hook_classes(hook);
        let mut functions = self.declared_in(&family, hook.function());
        functions.retain(|function| function.has_body() && self.is_own(*function));
        let labels = functions.into_iter().flat_map(|function| {
            function.file.outer_case_labels(function.declaration.range.clone()).into_iter().map(
                move |label| Label {
                    scope: label.scope.to_owned(),
                    name: label.name.to_owned(),
                    place: function.file.place(label.start..label.range.end),
                },
            )
        });
        labels.collect()
    }

    /// The `case` labels in a hook for an opcode, such as `ISD::ADD`, or for an instruction's name.
    pub fn cases(&self, hook: Hook, name: &str) -> Vec<CppPlace> {
        let (scope, name) = name.rsplit_once("::").unwrap_or(("", name));
        let fits = |label: &&Label| {
            label.name == name
                && if scope.is_empty() {
                    !label.scope.ends_with("ISD")
                } else {
                    label.scope == last_name(scope)
                }
        };
        self.labels(hook).iter().filter(fits).map(|label| label.place.clone()).collect()
    }

    /// The target's own opcodes that `LowerOperation` names for `opcode`: in its `case`, and in the
    /// functions that this calls. It is read, not run, so it may list more than any one run builds.
    pub fn lowered_to(&self, opcode: &str) -> Vec<(String, CppPlace)> {
        const DEPTH: usize = 3;
        let Some(index) = self.index() else { return Vec::new() };
        let arm = |label: CppPlace| {
            let file = index.file(&label.path)?;
            let rest = &file.text()[label.range.end..];
            let body = rest.find(';')?;
            let end = ["\n  case ", "\n  default:", "\n  }"]
                .iter()
                .filter_map(|it| rest[body..].find(it))
                .min()
                .unwrap_or(0);
            Some((file, label.range.end..label.range.end + body + end))
        };
        let mut pieces: Vec<_> =
            self.cases(Hook::LowerOperation, opcode).into_iter().filter_map(arm).collect();
        let (mut found, mut seen) = (indexmap::IndexMap::new(), rustc_hash::FxHashSet::default());
        seen.insert(Hook::LowerOperation.function());
        for _ in 0..DEPTH {
            for (file, range) in std::mem::take(&mut pieces) {
                for name in file
                    .qualified_names_in(range.clone())
                    .filter(|it| it.scope.ends_with("ISD") && it.scope != "ISD")
                {
                    let before = file.text()[..name.start].trim_end();
                    let is_other_arm = before.ends_with('=')
                        && before.rsplit_once("case ").is_some_and(|(_, arm)| {
                            arm.starts_with("ISD::")
                                && !arm.contains(';')
                                && !arm.starts_with(&format!("{opcode}:"))
                        });
                    if !name.is_case_label
                        && !before.ends_with("==")
                        && !before.ends_with("!=")
                        && !is_other_arm
                    {
                        found
                            .entry(format!("{}::{}", name.scope, name.name))
                            .or_insert_with(|| file.place(name.range));
                    }
                }
                let calls = file.words_in(range).filter(|(word, at)| {
                    file.text()[at.end..].starts_with('(') && seen.insert(word)
                });
                let functions = calls
                    .flat_map(|(word, _)| index.named(word))
                    .filter(|it| it.has_body() && self.is_own(*it));
                pieces.extend(
                    functions
                        .filter(|it| it.text().contains("SelectionDAG"))
                        .map(|it| (it.file, it.declaration.range.clone())),
                );
            }
        }
        found.into_iter().collect()
    }

    /// Every `scope::name` in the target's own files.
    pub fn mentions(&self, scope: &str, name: &str) -> Vec<CppPlace> {
        let files = self.index().map(|index| index.own_files()).unwrap_or_default();
        let in_files = files.iter().filter(|file| file.text().contains(name)).flat_map(|file| {
            let used =
                file.qualified_names().filter(|used| (used.scope, used.name) == (scope, name));
            used.map(|used| file.place(used.range))
        });
        in_files.collect()
    }

    /// Where a hook is defined.
    pub fn hook(&self, hook: Hook) -> Vec<CppPlace> {
        let mut functions = self.declared_in(&self.hook_classes(hook), hook.function());
        functions.retain(|function| self.is_own(*function));
        places(functions)
    }

    /// What `scope::name` means in `.td` code. The scope may be empty.
    pub fn definitions(&self, scope: &str, name: &str) -> Vec<CppPlace> {
        let Some(index) = self.index() else { return Vec::new() };
        let scope =
            scope.trim_start_matches("::").trim_start_matches("llvm").trim_start_matches("::");
        let mut items = match scope {
            "" => self.declared_in(&self.family(&self.classes().selector), name),
            _ => Items::new(),
        };
        if items.is_empty() {
            items = self.lookup_from_td(&Path { scope: scope.into(), ..Path::plain(name) });
        }
        // The model hides LLVM's own declaration, which is what the user wants to see.
        if let Some(modelled) = items.iter().copied().find(|&item| self.is_model(item)) {
            items = index.named(name).filter(|item| item.scope() == modelled.scope()).collect();
        }
        places(items)
    }

    /// What `receiver->name` or `receiver.name` means in `.td` code, where `receiver` is the
    /// variable or function just before it.
    pub fn member_definitions(&self, receiver: &str, name: &str) -> Vec<CppPlace> {
        let Some(index) = self.index() else { return Vec::new() };
        let selector = &self.classes().selector;
        let holder = self.members(selector, receiver, |_| true).first().copied();
        let class = match holder
            .or_else(|| index.named(receiver).find(|&item| self.is_own(item)))
            .and_then(|item| self.class_of(item))
        {
            Some(class) if self.derives_from(&self.classes().subtarget, &class) => {
                Some(self.classes().subtarget.clone())
            }
            class => class,
        };
        let mut items =
            class.map(|class| self.declared_in(&self.family(&class), name)).unwrap_or_default();
        if items.is_empty() && holder.is_none() {
            // The variables of a code block are nodes, values and constants.
            let is_node_class = |class: &str| {
                class.ends_with("SDNode")
                    || matches!(class, "SDValue" | "APInt" | "APFloat" | "EVT")
            };
            items = index
                .named(name)
                .filter(|item| {
                    matches!(item.kind(), Kind::Function { .. }) && is_node_class(item.scope())
                })
                .collect();
        }
        places(items)
    }

    /// The feature for which `llvm-tblgen` generates a getter of the subtarget.
    pub fn feature_of_getter(&self, world: &World, getter: &str) -> Option<RecordId> {
        self.getters(world).source(getter)
    }
}
