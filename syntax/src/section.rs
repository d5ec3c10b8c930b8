//! The lossless tree in sections, so that a look at one statement need not build its whole file.
//!
//! The whole tree is made of the same parts, so a node is equal in both.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use rowan::{GreenNode, GreenToken, TextRange, TextSize};

use crate::green::Builder;
use crate::lexer::{self, Token};
use crate::parse::Parsed;
use crate::reparse::has_directive;
use crate::{SyntaxKind, SyntaxNode};

/// A section ends with the first statement that takes it past this many bytes.
const SIZE: u32 = if cfg!(test) { 8 } else { 1024 };

/// By exponent, a node of that power of two bytes. Each is the one before it twice.
static PADDING: LazyLock<Vec<GreenNode>> = LazyLock::new(|| {
    let kind = SyntaxKind::Error.to_raw();
    let byte = GreenNode::new(kind, [GreenToken::new(SyntaxKind::Unknown.to_raw(), "~").into()]);
    let double =
        |half: &GreenNode| GreenNode::new(kind, [half.clone().into(), half.clone().into()]);
    let mut nodes = vec![byte];
    (1..u32::BITS as usize).for_each(|exponent| nodes.push(double(&nodes[exponent - 1])));
    nodes
});

/// Some top-level statements, with the comments above and beside them.
#[derive(Debug)]
pub(crate) struct Section {
    range: TextRange,
    statements: Range<usize>,
    /// A root whose first children only stand for the length of the text before the section.
    green: OnceLock<GreenNode>,
}

impl Parsed {
    fn sections(&self) -> &[Section] {
        self.sections.get_or_init(|| {
            let statements = self.skeleton.children(self.skeleton.root());
            let (mut sections, mut start, mut first) = (Vec::new(), TextSize::new(0), 0);
            let mut close = |start, end, statements| {
                let range = TextRange::new(start, end);
                sections.push(Section { range, statements, green: OnceLock::new() })
            };
            for (next, pair) in (1..).zip(statements.windows(2)) {
                let end = pair[0].range.end();
                let rest = &self.text[end.into()..];
                if self.is_local
                    && end >= start + TextSize::new(SIZE)
                    && rest.starts_with(['\n', '\r'])
                    && pair.iter().all(|it| it.kind.is_statement())
                {
                    close(start, end, first..next);
                    (start, first) = (end, next);
                }
            }
            close(start, TextSize::of(&*self.text), first..statements.len());
            sections.into()
        })
    }

    /// `tokens` are the section's own, and then one more.
    fn build<'t>(
        &'t self,
        section: &Section,
        tokens: &'t [Token],
        builder: &mut Builder<'t>,
    ) -> GreenNode {
        let start = u32::from(section.range.start());
        let padding = (0..u32::BITS).filter(|exponent| start >> exponent & 1 != 0);
        let padding = padding.map(|exponent| PADDING[exponent as usize].clone());
        let statements = &self.skeleton.children(self.skeleton.root())[section.statements.clone()];
        builder.root(padding, tokens, statements, section.range.end())
    }

    pub(crate) fn whole_tree(&self, tokens: &[Token]) -> GreenNode {
        let (mut builder, mut children) = (Builder::new(&self.text, &self.skeleton), Vec::new());
        for section in self.sections() {
            let start = section.range.start();
            let green = section
                .green
                .get_or_init(|| self.build(section, from(tokens, start), &mut builder));
            let padding = u32::from(start).count_ones() as usize;
            children.extend(green.children().skip(padding).map(|child| child.to_owned()));
        }
        GreenNode::new(SyntaxKind::SourceFile.to_raw(), children)
    }

    pub(crate) fn section_at(&self, offset: TextSize) -> SyntaxNode {
        let sections = self.sections();
        let section = &sections[sections.partition_point(|it| it.range.start() <= offset) - 1];
        let green = section.green.get_or_init(|| {
            let (piece, start) = (&self.text[section.range], section.range.start());
            let mut tokens;
            if has_directive(piece) {
                tokens = lexer::lex(&self.text, &self.macros).tokens;
            } else {
                tokens = lexer::lex(piece, &[]).tokens;
                tokens.iter_mut().for_each(|token| token.start += u32::from(start));
            }
            self.build(section, from(&tokens, start), &mut Builder::new(&self.text, &self.skeleton))
        });
        SyntaxNode::new_root(green.clone())
    }
}

fn from(tokens: &[Token], offset: TextSize) -> &[Token] {
    &tokens[tokens.partition_point(|token| token.start < offset.into())..]
}
