//! Finds the DAGs in pasted text, behind colour codes and whatever other programs put before a line.

use std::ops::Range;

use super::syntax::{self, Printed};
use crate::sample::{NODE_LIMIT, Problem};

const FAILURE: &str = "Cannot select: ";
const HEADING: &str = "election DAG:";
/// The stage that selection starts from.
const LAST_STAGE: &str = "Optimized legalized selection DAG:";

struct Line {
    plain: Range<usize>,
    /// In the pasted text, without white space around it.
    pasted: Range<usize>,
}

/// Pasted text without escape sequences.
pub(in crate::sample) struct Plain {
    text: String,
    lines: Vec<Line>,
}

/// The nodes of one DAG.
pub(super) struct Listing<'t> {
    /// The basic block that the heading names.
    pub title: Option<&'t str>,
    /// How many nodes LLVM says that there are, with the leaves that it prints in place.
    pub count: Option<usize>,
    pub nodes: Vec<Printed<'t>>,
    /// The first node is the one that `llc` could not select.
    pub is_failure: bool,
}

/// Prefixes of one kind differ only in numbers and spacing.
fn prefix_kind(prefix: &str) -> String {
    prefix.chars().filter(|c| !c.is_whitespace() && !c.is_ascii_digit()).collect()
}

/// Whether a terminal wrapped the end of a node onto this line.
fn has_only_operands(line: &str, prefix: Option<&str>) -> bool {
    let kind = prefix_kind(line);
    let rest = prefix.and_then(|prefix| kind.strip_prefix(prefix)).unwrap_or(&kind);
    rest == "t" || [",", "t,", "t:,"].iter().any(|start| rest.starts_with(start))
}

impl Plain {
    pub(in crate::sample) fn new(pasted: &str) -> Plain {
        let mut plain = Plain { text: String::with_capacity(pasted.len()), lines: Vec::new() };
        let mut end = 0;
        for line in pasted.split_inclusive('\n') {
            end += line.len();
            let (start, first) = (plain.text.len(), end - line.trim_start().len());
            // A web page keeps the indentation with no-break spaces.
            let pieces = anstream::adapter::strip_str(line.trim_end());
            plain.text.extend(pieces.map(|piece| piece.replace('\u{a0}', " ")));
            plain.lines.push(Line {
                plain: start..plain.text.len(),
                pasted: first..first + line.trim().len(),
            });
            plain.text.push('\n');
        }
        plain
    }

    fn line(&self, index: usize) -> &str {
        &self.text[self.lines[index].plain.clone()]
    }

    pub(in crate::sample) fn lines(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        (0..self.lines.len()).map(|index| self.line(index))
    }

    pub(in crate::sample) fn lines_before_nodes(&self) -> impl DoubleEndedIterator<Item = &str> {
        (0..self.first_node_line().unwrap_or(0)).map(|index| self.line(index))
    }

    fn first_node_line(&self) -> Option<usize> {
        self.lines().position(|line| line.contains(FAILURE) || syntax::node_start(line).is_some())
    }

    fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.plain.start <= offset).saturating_sub(1)
    }

    /// The pasted line that holds an offset of the plain text.
    pub(super) fn place(&self, offset: usize) -> Range<usize> {
        self.lines[self.line_at(offset)].pasted.clone()
    }

    pub(in crate::sample) fn has_nodes(&self) -> bool {
        self.first_node_line().is_some()
    }

    /// What follows the first "Cannot select:", with its place.
    pub(super) fn failure(&self) -> Option<(&str, Range<usize>)> {
        let at = self.text.find(FAILURE)?;
        Some((self.text[at + FAILURE.len()..].lines().next()?, self.place(at)))
    }

    /// The DAG of a failure, or else that of each basic block.
    pub(super) fn listings(&self) -> Result<Vec<Listing<'_>>, Problem> {
        if let Some(index) = self.lines().position(|line| line.contains(FAILURE)) {
            if syntax::node_start(self.line(index)).is_none() {
                let message = "expected a node after `Cannot select:`";
                return Err(Problem::new(self.lines[index].pasted.clone(), message));
            }
            let nodes = self.nodes_from(index)?;
            return Ok(vec![Listing { title: None, count: None, nodes, is_failure: true }]);
        }
        let stage_of = |line: &'_ str| Some(prefix_kind(&line[..line.find(HEADING)?]));
        let Some(latest) = self.lines().rev().find_map(stage_of) else {
            let nodes = self.nodes_from(self.first_node_line().unwrap_or(0))?;
            return Ok(vec![Listing { title: None, count: None, nodes, is_failure: false }]);
        };
        // An excerpt may end before the last stage. Then the latest stage that it has will do.
        let has_last_stage = self.text.contains(LAST_STAGE);
        let is_wanted = |line: &str| match has_last_stage {
            true => line.contains(LAST_STAGE),
            false => stage_of(line).is_some_and(|stage| stage == latest),
        };
        let headings = self.lines().enumerate().filter(|(_, line)| is_wanted(line));
        headings.map(|(index, _)| self.block(index)).collect()
    }

    fn block(&self, heading: usize) -> Result<Listing<'_>, Problem> {
        let count = self.lines.get(heading + 1).and_then(|_| {
            let (_, rest) = self.line(heading + 1).split_once("SelectionDAG has ")?;
            rest.split(' ').next()?.parse().ok()
        });
        let nodes = self.nodes_from(heading + 1)?;
        if nodes.is_empty() {
            let message = "no nodes follow this heading";
            return Err(Problem::new(self.lines[heading].pasted.clone(), message));
        }
        let title = self.line(heading).split_once(HEADING).map(|(_, block)| block.trim());
        Ok(Listing { title, count, nodes, is_failure: false })
    }

    /// Other output may come between the lines of a DAG. But LLVM also logs single nodes after
    /// it, behind words such as `Combining:`.
    fn nodes_from(&self, mut index: usize) -> Result<Vec<Printed<'_>>, Problem> {
        let mut nodes = Vec::new();
        let (mut prefix, mut is_after_gap) = (None, false);
        while let Some(Line { plain, pasted }) = self.lines.get(index) {
            let line = self.line(index);
            let Some(start) = syntax::node_start(line) else {
                if [HEADING, "===== ", "In function:"].iter().any(|end| line.contains(end)) {
                    break;
                }
                if !nodes.is_empty() && !is_after_gap && has_only_operands(line, prefix.as_deref())
                {
                    let message = "these operands belong to the line above; join the two lines";
                    return Err(Problem::new(pasted.clone(), message));
                }
                (index, is_after_gap) = (index + 1, !nodes.is_empty());
                continue;
            };
            let kind = prefix_kind(&line[..start]);
            let is_failure = line[..start].contains(FAILURE);
            let is_foreign = prefix.as_ref().is_some_and(|prefix| *prefix != kind);
            if is_after_gap && is_foreign || is_failure && !nodes.is_empty() {
                break;
            }
            if nodes.len() == NODE_LIMIT {
                let message = format!("a DAG may have {NODE_LIMIT} nodes");
                return Err(Problem::new(pasted.clone(), message));
            }
            let node =
                syntax::parse(&self.text, plain.start + start).map_err(|(at, expected)| {
                    let found: String =
                        self.text[at..].chars().take_while(|&c| c != '\n').take(30).collect();
                    let found = match found.trim() {
                        "" => "the end of the line".to_owned(),
                        found => format!("`{found}`"),
                    };
                    Problem::new(self.place(at), format!("expected {expected}, found {found}"))
                })?;
            prefix = (!is_failure).then_some(kind);
            (index, is_after_gap) = (self.line_at(node.range.end) + 1, false);
            nodes.push(node);
        }
        Ok(nodes)
    }
}
