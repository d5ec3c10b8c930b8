//! Mistakes as the evaluator finds them: which text is to blame, and in which words.

use crate::engine::{Engine, Halt};
use crate::store::*;
use crate::{Code, Severity, closest_name, codes, limits};

/// Where a name was looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Namespace {
    Value,
    Class,
    Multiclass,
    /// A class or a type alias.
    Type,
    /// A record of this type, by `!cast`.
    Record(TypeId),
}

/// A name that was not found. Whether that follows from an earlier error, and what was probably
/// meant, depends on the whole program, so both are left to the end of each run.
#[derive(Clone)]
pub(crate) struct Unknown {
    pub(crate) namespace: Namespace,
    pub(crate) name: String,
    /// The closest name that was in scope.
    pub(crate) local: Option<String>,
}

/// A diagnostic whose places survive edits elsewhere.
#[derive(Clone)]
pub(crate) struct Report {
    pub(crate) code: &'static Code,
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) span: Span,
    pub(crate) notes: Vec<(Span, String)>,
    /// What the text at `span` should probably be.
    pub(crate) replacement: Option<String>,
    pub(crate) unknown: Option<Unknown>,
}

impl Report {
    pub(crate) fn new(code: &'static Code, span: Span, message: String) -> Self {
        Self {
            code,
            severity: code.severity,
            message,
            span,
            notes: Vec::new(),
            replacement: None,
            unknown: None,
        }
    }

    pub(crate) fn note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push((span, message.into()));
        self
    }

    pub(crate) fn suggest(mut self, name: Option<String>) -> Self {
        if let Some(name) = &name {
            self.message += &format!("; did you mean `{name}`?");
        }
        self.replacement = name;
        self
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Activity {
    /// A pass over a record, with its name.
    Record(OriginId, ValueId),
    /// A class is applied as a parent, or makes an instance.
    Class(Span, Name),
    /// A multiclass or loop is expanded.
    Expansion(Span),
}

/// One level of the work in progress, from which an error gets its place and notes.
#[derive(Clone, Copy)]
pub(crate) struct Blame {
    pub(crate) activity: Activity,
    pub(crate) field: Option<Name>,
}

impl Engine<'_> {
    #[inline]
    pub(crate) fn blaming<T>(
        &mut self,
        activity: Activity,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.blames.push(Blame { activity, field: None });
        let result = work(self);
        self.blames.pop();
        result
    }

    /// Names the field that errors from here on are about.
    #[inline]
    pub(crate) fn blame_field(&mut self, field: Option<Name>) {
        if let Some(blame) = self.blames.last_mut() {
            blame.field = field;
        }
    }

    pub(crate) fn report(&mut self, report: Report) {
        self.applications.impurities += 1;
        // One mistake in a loop or multiclass is met many times.
        let allowed = match report.code {
            code if code == &codes::DUMP => limits::DIAGNOSTICS,
            code if code == &codes::ASSERTION => 5,
            _ => 1,
        };
        let is_twin =
            |other: &&Report| other.span == report.span && std::ptr::eq(other.code, report.code);
        let reports = &mut self.log.reports;
        let has_room = reports.len() <= limits::DIAGNOSTICS || report.code == &codes::LIMIT;
        if self.muted == 0
            && self.halt.is_none()
            && has_room
            && reports.iter().filter(is_twin).count() < allowed
        {
            reports.push(report);
        }
        self.step(256);
    }

    /// Reports a mistake in the text at `span`.
    pub(crate) fn error(&mut self, code: &'static Code, span: Span, message: String) -> ValueId {
        self.report(Report::new(code, span, message));
        ValueId::FAILED
    }

    /// Reports a mistake that shows in the work in progress.
    pub(crate) fn fail(&mut self, code: &'static Code, message: String) -> ValueId {
        let report = self.blamed(code, message);
        self.report(report);
        ValueId::FAILED
    }

    pub(crate) fn fail_unknown_record(&mut self, name: Name, wanted: TypeId) -> ValueId {
        let name = self.text(name);
        let mut report =
            self.blamed(&codes::UNKNOWN_RECORD, format!("`!cast` finds no record named `{name}`"));
        report.unknown = Some(Unknown { namespace: Namespace::Record(wanted), name, local: None });
        self.report(report);
        ValueId::FAILED
    }

    pub(crate) fn unknown_name(&mut self, namespace: Namespace, name: Name, span: Span) {
        let (code, what) = match namespace {
            Namespace::Class => (&codes::UNKNOWN_CLASS, "class"),
            Namespace::Multiclass => (&codes::UNKNOWN_CLASS, "multiclass"),
            Namespace::Type => (&codes::UNKNOWN_CLASS, "type"),
            Namespace::Value | Namespace::Record(_) => (&codes::UNKNOWN_NAME, "name"),
        };
        let local = (namespace == Namespace::Value)
            .then(|| self.closest(name, self.local_names()))
            .flatten();
        let name = self.text(name);
        let mut report = Report::new(code, span, format!("unknown {what} `{name}`"));
        report.unknown = Some(Unknown { namespace, name, local });
        self.report(report);
    }

    pub(crate) fn closest(
        &self,
        name: Name,
        candidates: impl IntoIterator<Item = Name>,
    ) -> Option<String> {
        let names = &self.store.names;
        closest_name(names.text(name), candidates.into_iter().map(|name| names.text(name)))
            .map(str::to_owned)
    }

    /// Reports a limit and gives up on the statement.
    pub(crate) fn exceed(&mut self, what: &str, limit: usize, unit: &str) -> ValueId {
        if self.halt.is_none() {
            let report =
                self.blamed(&codes::LIMIT, format!("{what} more than the limit of {limit} {unit}"));
            self.halt_with(report);
        }
        ValueId::FAILED
    }

    pub(crate) fn halt_with(&mut self, report: Report) {
        if self.halt.is_none() {
            self.log.reports.push(report);
            self.halt = Some(Halt::Limit);
        }
    }

    pub(crate) fn unsupported(&mut self, span: Span, feature: &str, since: u32) {
        if let Some(version) = self.version.filter(|&version| version < since) {
            let message = format!(
                "{feature} needs LLVM {since} or later, but this project has LLVM {version}"
            );
            self.error(&codes::UNSUPPORTED, span, message);
        }
    }

    pub(crate) fn removed(&mut self, span: Span, feature: &str, since: u32, instead: &str) {
        if self.is_since(since) {
            self.error(
                &codes::UNSUPPORTED,
                span,
                format!("LLVM {since} and later reject {feature}; write {instead}"),
            );
        }
    }

    /// Where the current statement spells this stuck value, preferably inside the blamed record.
    pub(crate) fn written_at(&self, value: ValueId) -> Option<Span> {
        let record_start = self.blames.iter().find_map(|blame| match blame.activity {
            Activity::Record(origin, _) => self
                .store
                .frames(origin)
                .filter(|frame| Some(frame.span.unit) == self.log.unit)
                .last(),
            _ => None,
        });
        let start = record_start.map_or(0.into(), |frame| frame.span.range.start());
        let spans = || {
            self.log.written.iter().filter(|written| written.0 == value).map(|written| written.1)
        };
        spans().find(|span| span.range.start() >= start).or_else(|| spans().next())
    }

    /// Where the current statement sets the field that is in its final pass.
    pub(crate) fn written_field(&self) -> Option<Span> {
        match self.blames.last()? {
            Blame { activity: Activity::Record(..), field } => {
                self.written_at(ValueId::string((*field)?))
            }
            _ => None,
        }
    }

    /// A report about the operator that is being folded.
    pub(crate) fn blamed(&mut self, code: &'static Code, message: String) -> Report {
        let culprit = self.written_at(self.substitutions.folding).or_else(|| self.written_field());
        self.blamed_from(code, culprit.map(|span| (span, "in this expression".into())), message)
    }

    /// A report whose place is the innermost work in progress that the current statement spells:
    /// classes and multiclasses have served others well, so the mistake is most likely in their use.
    /// The rest of the chain becomes notes.
    pub(crate) fn blamed_from(
        &mut self,
        code: &'static Code,
        culprit: Option<(Span, String)>,
        message: String,
    ) -> Report {
        const ENDS: usize = 4;
        let mut chain: Vec<_> =
            culprit.into_iter().map(|(span, text)| (span, text, true)).collect();
        let count = self.blames.len();
        for index in (0..count).rev().filter(|&index| index < ENDS || index + ENDS >= count) {
            self.describe_blame(self.blames[index], &mut chain);
        }
        if count == 0 {
            if chain.is_empty() {
                chain.push((self.here, String::new(), true));
            }
            if let Some(open) = &self.scopes.record {
                let header = open.draft.header;
                self.describe_blame(
                    Blame { activity: Activity::Record(header.origin, header.name), field: None },
                    &mut chain,
                );
            }
        }
        let is_own = |(span, _, may_lead): &(Span, String, bool)| {
            *may_lead && Some(span.unit) == self.log.unit
        };
        let span = chain.iter().find(|link| is_own(link)).map_or(self.here, |link| link.0);
        let mut report = Report::new(code, span, message);
        for (note_span, text, _) in chain {
            if note_span != span && report.notes.iter().all(|note| note.0 != note_span) {
                report.notes.push((note_span, text));
            }
        }
        report
    }

    /// Adds places, each with a note and whether it may be the main place.
    fn describe_blame(&mut self, blame: Blame, chain: &mut Vec<(Span, String, bool)>) {
        let field =
            blame.field.map_or(String::new(), |field| format!("field `{}` of ", self.text(field)));
        match blame.activity {
            Activity::Class(span, class) => {
                let name = self.text(class);
                if let Some(class) = self.find_class(class) {
                    chain.push((class.template.span, format!("in {field}class `{name}`"), false));
                }
                chain.push((span, format!("`{name}` is used here"), true));
            }
            Activity::Expansion(span) => chain.push((span, "expanded from here".into(), true)),
            Activity::Record(origin, name) => {
                let name = name
                    .as_string()
                    .map_or("this record".into(), |name| format!("`{}`", self.text(name)));
                let frames: Vec<Frame> = self.store.frames(origin).copied().collect();
                for frame in frames.iter().rev() {
                    let text = match frame.kind {
                        OriginKind::Def | OriginKind::Instance => format!("in {field}{name}"),
                        OriginKind::Defm => "instantiated by this `defm`".into(),
                        OriginKind::Multiclass => "inherited here".into(),
                        OriginKind::Foreach => continue,
                    };
                    chain.push((frame.span, text, true));
                }
            }
        }
    }

    /// A type with its article.
    pub(crate) fn a_type(&self, type_id: TypeId) -> String {
        match self.store.type_classes(type_id) {
            Some([]) => "a record".into(),
            Some(_) => format!("a record of class `{}`", self.store.type_text(type_id)),
            None if type_id == TypeId::INT => "an `int`".into(),
            None => format!("a `{}`", self.store.type_text(type_id)),
        }
    }

    /// "`x` is an `int`".
    pub(crate) fn what_is(&mut self, value: ValueId) -> String {
        let (text, type_id) = (self.show(value), self.store.type_of(value));
        match type_id {
            TypeId::UNKNOWN => format!("`{text}` has no type"),
            TypeId::ANY_RECORD if value.as_def().is_some() => {
                format!("`{text}` is a record of no class")
            }
            _ => format!("`{text}` is {}", self.a_type(type_id)),
        }
    }

    pub(crate) fn field_mismatch(&mut self, field: FieldShape, value: ValueId) -> String {
        format!(
            "field `{}` needs {}, but {}",
            self.text(field.name),
            self.a_type(field.type_id),
            self.what_is(value)
        )
    }
}
