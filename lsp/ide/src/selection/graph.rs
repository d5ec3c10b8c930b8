//! A sample's DAG as a drawing needs it, and as Graphviz reads it.

use std::fmt::Write;

use selector::dag::{NodeId, Opcode, Type};
use selector::matcher::{Selector, Verdict, node_label, shown_operands};
use selector::sample::Sample;
use serde::Serialize;

use super::Explanation;

#[derive(Clone, Debug, Serialize)]
pub struct GraphNode {
    pub id: usize,
    pub label: String,
    /// Those of its values, without chain and glue.
    pub types: Vec<String>,
    pub operands: Vec<Edge>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Edge {
    pub node: usize,
    pub result: u32,
    /// `value`, `chain` or `glue`.
    pub kind: &'static str,
}

/// The nodes that the user wrote, each after its operands.
pub(super) fn nodes(selector: Selector<'_>, sample: &Sample) -> Vec<GraphNode> {
    let dag = &sample.dag;
    let token = |ty: Type| {
        [(Type::CHAIN, "chain"), (Type::GLUE, "glue")]
            .into_iter()
            .find(|(token, _)| *token == ty)
            .map(|(_, kind)| kind)
    };
    let edges = |node: NodeId| {
        let values = shown_operands(dag, node).map(|value| (value, "value"));
        let is_operation = |value: &&selector::dag::Value| !dag[**value].operands.is_empty();
        let tokens = dag[node]
            .operands
            .iter()
            .filter(is_operation)
            .filter_map(|&value| Some((value, token(dag.type_of(value))?)));
        values.chain(tokens).collect::<Vec<_>>()
    };
    // The root and the copies below it only keep the sample's results alive.
    let mut pending: Vec<NodeId> = (dag[dag.root()].operands.iter())
        .map(|kept| match &dag[*kept].operands[..] {
            [_, _, value] if dag[*kept].is(Opcode::CopyToReg) && sample.title.is_none() => {
                value.node
            }
            _ => kept.node,
        })
        .collect();
    let mut shown = rustc_hash::FxHashSet::default();
    while let Some(node) = pending.pop() {
        if shown.insert(node) {
            pending.extend(edges(node).iter().map(|(value, _)| value.node));
        }
    }
    let graph_node = |node: NodeId| GraphNode {
        id: node.index(),
        label: node_label(selector, dag, node),
        types: dag[node]
            .types
            .iter()
            .filter(|&&ty| token(ty).is_none())
            .map(Type::to_string)
            .collect(),
        operands: edges(node)
            .into_iter()
            .map(|(value, kind)| Edge { node: value.node.index(), result: value.result, kind })
            .collect(),
    };
    dag.operands_first(dag.root())
        .into_iter()
        .filter(|node| shown.contains(node))
        .map(graph_node)
        .collect()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

impl Explanation {
    /// The graph in Graphviz's language, with the nodes that one pattern covers shaded together.
    pub fn dot(&self) -> String {
        const SHADES: [&str; 5] = ["#dbeafe", "#dcfce7", "#fef3c7", "#f3e8ff", "#cffafe"];
        let mut out = format!(
            "digraph selection {{\n  label={};\n  labelloc=t;\n  fontname=Helvetica;\n",
            quoted(&self.question)
        );
        out +=
            "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica];\n";
        for node in &self.nodes {
            let label = format!("{}\n{}", node.label, node.types.join(", "));
            let ordering = if node.operands.len() > 1 { ", ordering=out" } else { "" };
            _ = writeln!(out, "  n{} [label={}{ordering}];", node.id, quoted(label.trim_end()));
        }
        // Graphviz puts a node in one cluster only, so a node that is selected twice stays in the first.
        let mut free: Vec<usize> = self.nodes.iter().map(|node| node.id).collect();
        for (index, decision) in self.decisions.iter().enumerate() {
            let own: Vec<String> = free
                .extract_if(.., |id| decision.covers.contains(id))
                .map(|id| format!("n{id};"))
                .collect();
            let (label, shade) = match (&decision.instruction, decision.verdict) {
                (_, Verdict::None) => ("no pattern".to_owned(), "#fee2e2"),
                (name, verdict) => (
                    format!(
                        "{}{}",
                        name.as_deref().unwrap_or("no instruction"),
                        if verdict == Verdict::Conditional { "?" } else { "" }
                    ),
                    SHADES[index % SHADES.len()],
                ),
            };
            if !own.is_empty() {
                _ = writeln!(
                    out,
                    "  subgraph cluster{index} {{ label={}; style=\"rounded,filled\"; color=\"{shade}\"; {} }}",
                    quoted(&label),
                    own.join(" ")
                );
            }
        }
        for node in &self.nodes {
            for edge in &node.operands {
                let style = match (edge.kind, edge.result) {
                    ("chain", _) => " [style=dashed, color=blue]".to_owned(),
                    ("glue", _) => " [style=bold, color=red]".to_owned(),
                    (_, 0) => String::new(),
                    (_, result) => format!(" [label={result}]"),
                };
                _ = writeln!(out, "  n{} -> n{}{style};", node.id, edge.node);
            }
        }
        out + "}\n"
    }
}
