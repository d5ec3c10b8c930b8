//! A model of LLVM's target-independent API.
//!
//! What needs the DAG, the records or wide arithmetic is written in Rust. The rest is C++ in
//! `model/`, which runs like the target's own code. Neither needs LLVM's headers.

mod analysis;
mod constants;
mod functions;
mod nodes;
mod records;
mod selection_dag;
mod strings;
mod types;

use std::path::Path;
use std::sync::{Arc, LazyLock};

pub(crate) use constants::Opcodes;
pub use constants::generated_record;
pub(crate) use nodes::is_instance;
pub(crate) use records::Table;
pub(crate) use types::Types;

use crate::cpp::features::BITSET;
use crate::cpp::host::{Llvm, SELECTOR, SUBTARGET};
use cpp::run::{Address, Call, Operand, Run, SymbolKind, Value};
use cpp::source::{Index, SourceFile};

pub(crate) fn model() -> &'static Index {
    static MODEL: LazyLock<Index> = LazyLock::new(|| {
        let text = [
            include_str!("model/support.h"),
            include_str!("model/containers.h"),
            include_str!("model/nodes.h"),
            include_str!("model/machine.h"),
            include_str!("model/dag.h"),
            include_str!("model/analysis.h"),
            include_str!("model/generated.h"),
            include_str!("model/assembly.h"),
            include_str!("model/codegen.h"),
        ];
        Index::of_files(
            vec![Arc::new(SourceFile::new(Path::new("model.h"), text.concat().into()))],
            0,
        )
    });
    &MODEL
}

/// The `SelectionDAG`, which holds nothing itself.
pub(crate) fn dag_object() -> Value {
    static DAG: LazyLock<Value> = LazyLock::new(|| Value::opaque("SelectionDAG", true));
    DAG.clone()
}

/// The class in `model/` that has the methods of a value which is not an object.
pub(crate) fn model_class(value: &Value) -> &'static str {
    match value {
        Value::Symbol(symbol) if symbol.kind == SymbolKind::Entity => "__Entity",
        Value::Symbol(symbol) if symbol.kind == SymbolKind::Record => "__Record",
        Value::Integer(..) | Value::Symbol(_) => "__Number",
        Value::List(_) => "__List",
        Value::Float(..) => "APFloat",
        Value::ApInt(_) => "APInt",
        Value::Type(_) => "EVT",
        Value::Node(_) => "SDValue",
        Value::NodePointer(_) => "SDNode",
        Value::Object(_) => "SDUse",
        _ => "",
    }
}

impl Llvm<'_, '_> {
    /// Runs a method that is written in Rust, if there is one.
    pub(crate) fn llvm_method(
        &mut self,
        receiver: &Operand,
        call: Call<'_>,
    ) -> Run<Option<Operand>> {
        let object = self.load(receiver);
        let arguments = self.load_all(call.arguments);
        let name = call.name;
        let value = match &object {
            Value::Node(value) => self.value_method(*value, name, &arguments),
            Value::NodePointer(node) if name == "__setFlags" => {
                self.set_flags(*node, &arguments)?
            }
            Value::NodePointer(node) => self.node_method(*node, name, &arguments),
            Value::Type(ty) => self.type_method(*ty, name, &arguments),
            Value::Object(object) => match &*object.class {
                "SelectionDAG" => self.dag_method(name, &arguments)?,
                "Triple" if object.fields.is_empty() => Some(self.triple_method(name)),
                "StringSwitch" => strings::switch_method(object, name, &arguments),
                BITSET => self.bitset_method(receiver, name, &arguments)?,
                _ if matches!(receiver, Operand::Place(at) if *at == Address::of(SUBTARGET)) => {
                    self.subtarget_method(name, &arguments)?
                }
                _ if matches!(receiver, Operand::Place(at) if *at == Address::of(SELECTOR)) => {
                    self.selector_method(name, &arguments)?
                }
                class => self.lowering_method(class, name, &arguments)?,
            },
            _ => None,
        };
        Ok(value.map(Operand::Value))
    }
}
