//! A model of LLVM's target-independent API.
//!
//! What needs the DAG, the records or wide arithmetic is written in Rust. The rest is C++ in
//! `model/`, which runs like the target's own code. Neither needs LLVM's headers.

mod constants;
mod containers;
mod functions;
mod nodes;
mod numbers;
mod selection_dag;
mod types;

use std::path::Path;
use std::sync::{Arc, LazyLock};

pub(crate) use constants::Opcodes;
pub use constants::generated_record;
pub(crate) use numbers::{ApInt, FloatFormat};
pub(crate) use types::{INVALID_TYPE, Types};

use super::run::{Address, Call, Machine, Operand, Run, SUBTARGET, Value};
use super::source::{Index, SourceFile};

pub(crate) fn model() -> &'static Index {
    static MODEL: LazyLock<Index> = LazyLock::new(|| {
        let text = [
            include_str!("model/support.h"),
            include_str!("model/nodes.h"),
            include_str!("model/codegen.h"),
        ];
        Index::of_files(
            vec![Arc::new(SourceFile::new(Path::new("model.h"), text.concat().into()))],
            0,
        )
    });
    &MODEL
}

/// The class in `model/` that has the methods of a value which is not an object.
pub(crate) fn model_class(value: &Value) -> &'static str {
    match value {
        Value::Integer(..) | Value::Symbol(_) => "__Number",
        Value::Float(..) => "APFloat",
        Value::ApInt(_) => "APInt",
        Value::Type(_) => "EVT",
        Value::Node(_) => "SDValue",
        Value::NodePointer(_) => "SDNode",
        Value::Object(_) => "SDUse",
        _ => "",
    }
}

impl Machine<'_> {
    /// Runs a method that is written in Rust, if there is one.
    pub(crate) fn llvm_method(
        &mut self,
        receiver: &Operand,
        call: Call<'_>,
    ) -> Run<Option<Operand>> {
        let object = self.load(receiver);
        let arguments: smallvec::SmallVec<[Value; 4]> =
            call.arguments.iter().map(|argument| self.load(argument)).collect();
        let name = call.name;
        let value = match &object {
            Value::Node(value) => self.value_method(*value, name, &arguments),
            Value::NodePointer(node) => self.node_method(*node, name, &arguments),
            Value::ApInt(value) => self.wide_integer_method(*value, name, &arguments),
            Value::Float(value, format) => self.float_method(*value, *format, name, &arguments),
            Value::Type(ty) => self.type_method(*ty, name, &arguments),
            Value::List(list) => return self.list_method(receiver, list, name, &arguments),
            Value::Object(object) => match &*object.class {
                "SelectionDAG" => self.dag_method(name, &arguments)?,
                "Triple" => Some(self.triple_method(name)),
                _ if matches!(receiver, Operand::Place(at) if *at == Address::of(SUBTARGET)) => {
                    self.subtarget_method(name, &arguments)?
                }
                class => self.lowering_method(class, name, &arguments)?,
            },
            other => self.plain_method(other, name, &arguments),
        };
        Ok(value.map(Operand::Value))
    }
}
