//! The C++ of one target: its declarations, and the classes that play LLVM's roles.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use cpp::source::{Index, Item, Kind};
use cpp::syntax::Name;
use cpp::{Memo, Program, last_name};
use evaluate::World;

use super::getters::Getters;
use super::llvm::{Opcodes, Table, Types, model};
use super::navigation::{Hook, Label};
use super::target_machine::{Registration, registrations};

/// The classes of the target that play LLVM's roles, or the model's where it has none.
pub(crate) struct Classes {
    pub(crate) selector: Name,
    pub(crate) subtarget: Name,
    pub(crate) lowering: Name,
}

impl Classes {
    fn new(program: &Program, target: &str) -> Classes {
        let subtarget = find_subtarget(program, target);
        let subtarget = subtarget.unwrap_or_else(|| "TargetSubtargetInfo".into());
        Classes {
            selector: find_selector(program, target).unwrap_or_else(|| "SelectionDAGISel".into()),
            lowering: find_lowering(program, &subtarget).unwrap_or_else(|| "TargetLowering".into()),
            subtarget,
        }
    }
}

/// What is known of the C++ of one [`World`], whatever the subtarget.
pub struct Library {
    program: Program,
    classes: Classes,
    types: OnceLock<Types>,
    opcodes: OnceLock<Opcodes>,
    getters: OnceLock<Getters>,
    registrations: OnceLock<Vec<Registration>>,
    labels: Memo<Hook, Arc<[Label]>>,
    pub(super) has_all_headers: OnceLock<bool>,
    /// Whether each function may change the DAG.
    pub(super) rewriters: Memo<Name, bool>,
    /// By the name of the function that searches it.
    pub(super) tables: Memo<Name, Option<Arc<Table>>>,
}

impl Deref for Library {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

impl Library {
    /// Without an `index`, only the code in the `.td` files runs.
    pub fn new(world: &World, index: Option<Arc<Index>>) -> Library {
        let target = world.derived_in_order("Target").next().map(|target| target.name());
        let program = Program::new(model(), index);
        let classes = Classes::new(&program, &target.unwrap_or_default());
        Library {
            program: program.with_home(classes.selector.clone()),
            classes,
            types: OnceLock::new(),
            opcodes: OnceLock::new(),
            getters: OnceLock::new(),
            registrations: OnceLock::new(),
            labels: Memo::default(),
            has_all_headers: OnceLock::new(),
            rewriters: Memo::default(),
            tables: Memo::default(),
        }
    }

    pub(crate) fn classes(&self) -> &Classes {
        &self.classes
    }

    pub(crate) fn types(&self, world: &World) -> &Types {
        self.types.get_or_init(|| Types::new(world))
    }

    pub(crate) fn opcodes(&self) -> &Opcodes {
        self.opcodes.get_or_init(|| Opcodes::new(self.index().map(Arc::as_ref)))
    }

    pub(crate) fn getters(&self, world: &World) -> &Getters {
        self.getters.get_or_init(|| Getters::new(world))
    }

    pub(crate) fn registrations(&self) -> &[Registration] {
        self.registrations.get_or_init(|| registrations(&self.program, &self.classes.subtarget))
    }

    pub(crate) fn labels(&self, hook: Hook) -> Arc<[Label]> {
        self.labels
            .get(&hook)
            .unwrap_or_else(|| self.labels.insert(hook, self.find_labels(hook).into()))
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
}

/// One folder can hold several targets, so the generated names tell them apart.
fn find_subtarget(program: &Program, target: &str) -> Option<Name> {
    let index = program.index()?;
    let generated = format!("{target}GenSubtargetInfo");
    let named = index.derived(&generated).next();
    named
        .or_else(|| index.derived("TargetSubtargetInfo").find(|&item| program.is_own(item)))
        .map(Item::inner_scope)
}

fn find_selector(program: &Program, target: &str) -> Option<Name> {
    let index = program.index()?;
    let classes = program.descendants("SelectionDAGISel");
    let generated = format!("{target}GenDAGISel.inc");
    let mut includes = index.own_files().iter().flat_map(|file| &file.outline().includes);
    let host =
        includes.find(|include| include.path == generated && classes.contains(&include.scope));
    host.map(|include| include.scope.clone()).or_else(|| classes.first().cloned())
}

fn find_lowering(program: &Program, subtarget: &str) -> Option<Name> {
    let classes = program.descendants("TargetLowering");
    let fields = program.fields(subtarget).into_iter().rev();
    let mut declarations = fields.map(|field| field.text());
    let held = declarations.find_map(|text| {
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.find_map(|word| classes.iter().find(|class| last_name(class) == word))
    });
    held.or(classes.first()).cloned()
}
