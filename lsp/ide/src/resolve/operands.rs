//! `$name`s, in dags and in the strings that refer to operands.

use evaluate::{File, Place, TextRange, TextSize};
use names::locate::locate;
use syntax::ast::{self, Navigate, Statement, Token};

use super::Resolver;

/// The statement within which a `$name` means one thing.
pub(crate) fn owner_of_operand(token: &Token) -> Option<Statement> {
    token.holder().enclosing_statement()
}

/// The names in a `$name` token, or written as `$name` or `${name}` in a string, without the `$`.
pub(crate) fn operand_names(token: &Token) -> Vec<(TextRange, String)> {
    if !matches!(token, Token::OperandName(_) | Token::Quoted(_) | Token::Code(_)) {
        return Vec::new();
    }
    let text = token.text();
    let mut names = Vec::new();
    let mut rest = text;
    while let Some((_, after)) = rest.split_once('$') {
        if let Some(after_escape) = after.strip_prefix('$') {
            rest = after_escape;
            continue;
        }
        let from_name = after.strip_prefix('{').unwrap_or(after);
        rest = from_name.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
        let name = &from_name[..from_name.len() - rest.len()];
        if name.starts_with(|first: char| !first.is_ascii_digit()) {
            let start = token.text_range().start() + TextSize::of(text) - TextSize::of(from_name);
            names.push((TextRange::at(start, TextSize::of(name)), name.to_owned()));
        }
    }
    names
}

impl Resolver<'_> {
    /// The tokens of a statement that spell `$name`, each with the range of the bare name.
    pub(crate) fn operand_uses(&self, owner: &Statement, name: &str) -> Vec<(Token, TextRange)> {
        let mut uses = Vec::new();
        for token in owner.all_tokens() {
            let named = operand_names(&token).into_iter().filter(|(_, found)| found == name);
            let own = named.filter(|_| owner_of_operand(&token).as_ref() == Some(owner));
            uses.extend(own.map(|(range, _)| (token.clone(), range)));
        }
        uses
    }

    /// Where `$name` is bound: in a list of operands, or else where a pattern first names it.
    pub(crate) fn operand_bindings(&self, file: File, owner: &Statement, name: &str) -> Vec<Place> {
        let mut uses = self.operand_uses(owner, name);
        uses.retain(|(token, _)| matches!(token, Token::OperandName(_)));
        let is_listed = |token: &Token| {
            let mut dags = token.parent_ancestors().filter_map(|outer| outer.to::<ast::Dag>());
            dags.any(|dag| dag.has_operator(&["ins", "outs", "ops"]))
        };
        let place = |(_, range): &(Token, TextRange)| vec![Place { file, range: *range }];
        if let Some(listed) = uses.iter().find(|(token, _)| is_listed(token)) {
            return place(listed);
        }
        let inherited = self.instruction_operands(file, owner, name);
        if inherited.is_empty() { uses.first().map(place).unwrap_or_default() } else { inherited }
    }

    /// The operands of this name in the instructions that a statement makes.
    fn instruction_operands(&self, file: File, owner: &Statement, name: &str) -> Vec<Place> {
        // A class can have thousands of instructions, which share a few lists of operands.
        const SEARCHES: usize = 32;
        let records = self.records_through(file, owner);
        let is_instruction = |&id: &_| self.world.record(id).is_a("Instruction");
        let Some(target) = self.snapshot.target().filter(|_| records.iter().any(is_instruction))
        else {
            return Vec::new();
        };
        let sites = records.into_iter().filter_map(|id| {
            let operands = &target.instructions().get(id)?.operands;
            Some(operands.site(id, operands.named(name)?.0).name())
        });
        let mut places = Vec::new();
        for site in sites.take(SEARCHES) {
            let place = self.snapshot.to_current(locate(self.world, &site)).map(|place| {
                let has_sigil = self.snapshot.text(place.file)[place.range].starts_with('$');
                let start = place.range.start() + TextSize::new(has_sigil.into());
                Place { range: TextRange::new(start, place.range.end()), ..place }
            });
            if let Some(place) = place.filter(|place| !places.contains(place)) {
                places.push(place);
            }
        }
        places
    }
}
