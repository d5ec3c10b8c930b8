//! Samples: the questions that users put to the selector, from text to a [`Dag`].
//!
//! A sample is written as DAG text, in a comment or on the command line, or pasted from `llc`.
//! All ranges here are byte offsets into the text that was given.

mod attributes;
mod build;
pub mod codes;
mod comments;
mod draft;
mod fragments;
mod literals;
mod log;
mod options;
mod term;
mod typing;

use std::ops::Range;

use evaluate::RecordId;
use rustc_hash::FxHashMap;

use crate::context::Selector;
use crate::dag::{Dag, Node, NodeId, Opcode, Payload, Type, Value};
use crate::subtarget::Subtarget;

pub use attributes::attribute_names;
pub use comments::{
    Comments, DIRECTIVES, Expectation, WrittenSample, may_have_samples, read_comments,
};
pub use options::{WrittenSettings, is_llc, option_names, pasted_settings, split_option};

/// Keeps the time for one question to about a second.
const NODE_LIMIT: usize = 4000;

/// The classes of the records that may stand as an operator in DAG text.
pub const OPERATOR_CLASSES: [&str; 4] = ["SDNode", "PatFrags", "Intrinsic", "ValueType"];
/// The classes of the records that may stand alone as an operand.
pub const OPERAND_CLASSES: [&str; 4] = ["ValueType", "CondCode", "RegisterClass", "Register"];

/// A piece of a sample's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// As it is written.
    pub text: String,
    /// In bytes.
    pub range: Range<usize>,
}

impl Word {
    /// One that starts at this offset.
    pub fn at(text: &str, start: usize) -> Word {
        Word { text: text.to_owned(), range: start..start + text.len() }
    }
}

/// A mistake in a sample or its settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// In bytes.
    pub range: Range<usize>,
    /// For the user.
    pub message: String,
    /// What probably belongs in `range`. The message already mentions it.
    pub suggestion: Option<String>,
}

impl Problem {
    /// Without a suggestion.
    pub fn new(range: Range<usize>, message: impl Into<String>) -> Problem {
        Problem { range, message: message.into(), suggestion: None }
    }

    /// Adds the name that was probably meant.
    #[must_use]
    pub fn suggest(mut self, suggestion: Option<&str>) -> Problem {
        if let Some(suggestion) = suggestion {
            self.message += &format!("; did you mean `{suggestion}`?");
            self.suggestion = Some(suggestion.to_owned());
        }
        self
    }
}

/// A DAG as selection starts.
#[derive(Clone, Debug)]
pub struct Sample {
    /// With its types inferred.
    pub dag: Dag,
    /// The node that the answer is about. A whole basic block has none.
    pub focus: Option<NodeId>,
    /// The basic block that a dump names.
    pub title: Option<String>,
    /// What the user calls a node: `$sum`, or `t5`.
    pub labels: FxHashMap<NodeId, String>,
    /// It is from `llc`, so its types and operations are legal.
    pub is_logged: bool,
    /// Only the operands of one node were pasted, so they may have users that are not shown.
    pub is_excerpt: bool,
    /// Oddities that do not stop selection.
    pub warnings: Vec<Problem>,
    /// With any of these, no answer is certain.
    pub gaps: Vec<Gap>,
}

/// Something that a log does not say, and that the answer hangs on.
#[derive(Clone, Debug)]
pub struct Gap {
    /// A sentence without its full stop.
    pub reason: String,
    /// What else may be selected for the node that the answer is about.
    pub other_roots: Vec<String>,
}

/// What is selected for one way to read a log.
#[derive(Debug, Default)]
pub(crate) struct Judgement {
    /// How many nodes nothing selects.
    pub failures: usize,
    pub root: Option<String>,
    pub instructions: Vec<String>,
}

/// What a user can ask to have selected.
#[derive(Clone, Debug)]
pub enum Question {
    /// One DAG, or one for each basic block of a dump.
    Dags(Vec<Sample>),
    /// `llc` says no more than the name of an intrinsic that it cannot select.
    Intrinsic(RecordId),
}

/// Reads DAG text or pasted `llc` text, whichever it is. Where that can be read in several ways,
/// `judge` tells which make sense and whether they differ.
pub(crate) fn read_question(
    selector: Selector<'_>,
    subtarget: &Subtarget,
    text: &str,
    judge: &dyn Fn(&Sample) -> Judgement,
) -> Result<Question, Problem> {
    let pasted = (!text.trim_start().starts_with('(')).then(|| log::Plain::new(text));
    match pasted.filter(log::Plain::has_nodes) {
        Some(pasted) => log::read(selector.vocabulary(), &pasted, judge),
        None => Ok(Question::Dags(vec![read_sample(selector, subtarget, text)?])),
    }
}

/// Reads DAG text. The subtarget decides types that depend on the hardware mode.
pub fn read_sample(
    selector: Selector<'_>,
    subtarget: &Subtarget,
    text: &str,
) -> Result<Sample, Problem> {
    build::build(selector, subtarget, &term::parse(text)?)
}

/// Gives each value a user outside the basic block, and makes the root that reaches them all.
fn keep_alive(dag: &mut Dag, values: &[Value]) {
    let mut chains = Vec::new();
    for &value in values {
        let ty = dag.type_of(value);
        if ty == Type::CHAIN || ty == Type::GLUE {
            chains.push(value);
        } else {
            let register = dag.leaf(Opcode::Register, ty, Payload::Virtual(LIVE_OUT.into()));
            let copy =
                Node::new(Opcode::CopyToReg, [Type::CHAIN], [Dag::ENTRY.into(), register, value]);
            chains.push(dag.add_distinct(copy).into());
        }
    }
    let root = dag.add_distinct(Node::new(Opcode::TokenFactor, [Type::CHAIN], chains));
    dag.set_root(root);
}

/// The name of the virtual register that carries a sample's result away. No user can write it.
pub(crate) const LIVE_OUT: &str = "";
