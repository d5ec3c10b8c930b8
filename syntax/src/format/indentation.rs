//! Indents each statement by its depth. Its further lines move with it, so they stay aligned.

use super::Edit;
use super::page::{Page, TAB_WIDTH};
use crate::SyntaxKind::{Block, Body, Defset, ElseKeyword, Let, LineComment, RightBrace};
use crate::{SyntaxKind, SyntaxNode};

/// In lines.
const LONG_BLOCK: usize = 40;

pub(super) fn edits(root: &SyntaxNode, page: &mut Page<'_>) -> Vec<Edit> {
    let step = step(root, page);
    Indenter { page, step }.items(root, Margin { old: 0, new: 0 }, Some(0));
    let lines =
        page.lines.iter().filter(|line| line.is_indentable && line.new_width != line.old_width);
    let edits = lines.map(|line| {
        let tabs = if step == TAB_WIDTH { line.new_width / TAB_WIDTH } else { 0 };
        Edit {
            range: line.lead,
            text: "\t".repeat(tabs) + &" ".repeat(line.new_width - tabs * TAB_WIDTH),
        }
    });
    edits.collect()
}

/// Two columns, unless most of the text's top-level bodies are indented by four, or by a tab.
fn step(root: &SyntaxNode, page: &Page<'_>) -> usize {
    let always_indents = |statement: &SyntaxNode| !matches!(statement.kind(), Let | Defset);
    let bodies = root
        .children()
        .filter(always_indents)
        .flat_map(|it| it.children())
        .filter(|it| matches!(it.kind(), Body | Block));
    let first_lines =
        bodies.filter_map(|body| page.line_led_at(body.first_child()?.text_range().start()));
    let leads: Vec<_> = first_lines.map(|line| &page.text[page.lines[line].lead]).collect();
    let is_usual = |lead: &str| leads.iter().filter(|it| **it == lead).count() * 2 > leads.len();
    [("    ", 4), ("\t", TAB_WIDTH)]
        .into_iter()
        .find(|(lead, _)| is_usual(lead))
        .map_or(2, |(_, step)| step)
}

/// The indentation of the line that a statement belongs to, as it is and as it will be.
#[derive(Clone, Copy)]
struct Margin {
    old: usize,
    new: usize,
}

struct Indenter<'p, 'a> {
    page: &'p mut Page<'a>,
    step: usize,
}

impl Indenter<'_, '_> {
    /// Puts the children of `list` at `width`. Without one, they keep their place within `outer`.
    fn items(&mut self, list: &SyntaxNode, outer: Margin, width: Option<usize>) {
        let mut margin = outer;
        for item in list.children() {
            margin = self.item(&item, margin, width);
        }
    }

    fn item(&mut self, item: &SyntaxNode, mut margin: Margin, width: Option<usize>) -> Margin {
        let lines = self.page.lines_in(item.text_range());
        if let Some(line) = self.page.line_led_at(item.text_range().start()) {
            let (old, shifted) = (self.page.lines[line].old_width, self.page.lines[line].new_width);
            margin = Margin { old, new: width.unwrap_or(shifted) };
            self.move_comments((0..line).rev(), margin);
            self.move_comments(lines.end..self.page.lines.len(), margin);
        }
        for line in self.page.lines[lines].iter_mut().filter(|line| line.is_indentable) {
            line.new_width = (line.old_width + margin.new)
                .saturating_sub(margin.old)
                .max(margin.new.min(line.old_width));
        }
        for child in item.children_with_tokens() {
            match child.as_node() {
                Some(list) if matches!(list.kind(), Body | Block) => {
                    self.braces(item.kind(), list, margin)
                }
                Some(inner) if inner.kind().is_statement() => {
                    let is_flush = self.is_flush(std::iter::once(inner.clone()), margin);
                    self.item(
                        inner,
                        margin,
                        Some(margin.new + if is_flush { 0 } else { self.step }),
                    );
                }
                None if child.kind() == ElseKeyword => {
                    self.place(child.text_range().start(), margin.new)
                }
                _ => {}
            }
        }
        margin
    }

    fn braces(&mut self, owner: SyntaxKind, list: &SyntaxNode, margin: Margin) {
        // An item beside the opening brace sets a column that the others were aligned with.
        if list
            .first_child()
            .is_some_and(|first| self.page.line_led_at(first.text_range().start()).is_none())
        {
            return self.items(list, margin, None);
        }
        // A block that only groups statements, or that is too long to take in, need not be indented.
        let is_long =
            list.kind() == Block && self.page.lines_in(list.text_range()).len() > LONG_BLOCK;
        let is_flush =
            (matches!(owner, Let | Defset) || is_long) && self.is_flush(list.children(), margin);
        self.items(list, margin, Some(margin.new + if is_flush { 0 } else { self.step }));
        if let Some(brace) = list.last_token().filter(|token| token.kind() == RightBrace) {
            self.place(brace.text_range().start(), margin.new);
        }
    }

    /// Whether most of `items` stand no deeper than the statement that holds them.
    fn is_flush(&self, items: impl Iterator<Item = SyntaxNode>, margin: Margin) -> bool {
        let lines = items.filter_map(|item| self.page.line_led_at(item.text_range().start()));
        lines
            .map(|line| if self.page.lines[line].old_width <= margin.old { 1 } else { -1 })
            .sum::<i64>()
            > 0
    }

    fn place(&mut self, offset: rowan::TextSize, width: usize) {
        if let Some(line) = self.page.line_led_at(offset) {
            self.page.lines[line].new_width = width;
        }
    }

    /// Comments that were level with a statement stay level with it. Others were put apart on purpose.
    fn move_comments(&mut self, lines: impl Iterator<Item = usize>, margin: Margin) {
        for index in lines {
            let token = self.page.first_token(index);
            let is_one_line =
                token.kind == LineComment || !self.page.text[token.range].contains(['\n', '\r']);
            let is_comment = token.kind.is_comment();
            let line = &mut self.page.lines[index];
            if !is_comment || !line.is_indentable {
                return;
            }
            if is_one_line && line.old_width == margin.old {
                line.new_width = margin.new;
            }
        }
    }
}
