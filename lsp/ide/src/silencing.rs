//! Which diagnostics the user wants to see: by the settings, and by `// tdls: allow CODE`.

use evaluate::{Diagnostic, Fix, Place, Severity, TextRange, TextSize};
use project::lines::line_end;
use semantics::{Db, FileInput};
use syntax::SyntaxNode;
use syntax::ast::{self, Comment, Navigate};

use crate::analysis::Snapshot;
use crate::comments;

const MARK: &str = "tdls: allow ";

/// With more, fields that are declared again are shown only if a setting asks for them.
const MOST_REDECLARED: usize = 3;

/// The diagnostic as the user wants to see it, if at all. Its place is in the current text.
pub(crate) fn adjusted(snapshot: &Snapshot, diagnostic: Diagnostic) -> Option<Diagnostic> {
    let names_code = |comment: &Comment| {
        let lists = comment.lines().filter_map(|line| line.trim().strip_prefix(MARK));
        // A reason may follow a colon.
        let lists = lists.filter_map(|list| list.split(':').next());
        lists.flat_map(|list| list.split([',', ' '])).any(|code| code == diagnostic.code.name)
    };
    let is_allowed = has_mark(snapshot.db(), snapshot.db().input(diagnostic.place.file))
        && statements(snapshot, diagnostic.place).any(|it| {
            comments::above(&it).into_iter().chain(comments::beside(&it)).any(|it| names_code(&it))
        });
    let is_hidden = is_allowed || is_house_style(snapshot, &diagnostic);
    snapshot.settings().adjust(diagnostic).filter(|_| !is_hidden)
}

#[salsa::tracked(returns(copy))]
fn has_mark(db: &dyn Db, input: FileInput) -> bool {
    input
        .contents(db)
        .is_ok_and(|it| memchr::memmem::find(it.text.as_bytes(), MARK.as_bytes()).is_some())
}

/// Many descriptions declare fields again throughout, and so do LLVM's own files.
fn is_house_style(snapshot: &Snapshot, diagnostic: &Diagnostic) -> bool {
    let (db, code) = (snapshot.db(), &evaluate::REDECLARED_FIELD);
    let is_common = || {
        let all = snapshot.world().diagnostics().iter();
        all.filter(|it| it.code == code && db.is_own(it.place.file)).nth(MOST_REDECLARED).is_some()
    };
    diagnostic.code == code
        && (!db.is_own(diagnostic.place.file)
            || !snapshot.settings().levels.contains_key(code.name) && is_common())
}

/// The edit that turns a warning off for the statement that has it.
pub fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    let Diagnostic { place, code, severity: Severity::Warning, .. } = diagnostic else {
        return None;
    };
    let text = snapshot.text(place.file);
    let (start, indentation) = statements(snapshot, *place).find_map(|statement| {
        let before = &text[..statement.text_range().start().into()];
        let indentation = before.rsplit('\n').next()?.trim_start_matches('\u{feff}');
        indentation.trim().is_empty().then_some((TextSize::of(before), indentation))
    })?;
    let line_end = line_end(text);
    Some(Fix {
        title: format!("Allow `{}` here", code.name),
        place: Place { range: TextRange::empty(start), ..*place },
        replacement: format!("// {MARK}{}{line_end}{indentation}", code.name),
    })
}

/// Those around a place, innermost first.
fn statements(snapshot: &Snapshot, place: Place) -> impl Iterator<Item = SyntaxNode> + use<> {
    let start = place.range.start();
    let token = snapshot.parse(place.file).syntax_around(start).token_after(start);
    token.into_iter().flat_map(|it| it.parent_ancestors()).filter(|it| it.is::<ast::Statement>())
}
