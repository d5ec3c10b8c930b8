//! Fragments with their own fragments inlined and as many types inferred as they imply.

use evaluate::{Name, RecordId, World};
use names::locate::Site;

use super::by_record::ByRecord;
use super::compiler::{Compiler, Context, Outcome, Workbench};
use super::draft::{Draft, DraftId, DraftIds};
use super::kind::Mark;
use super::parse::{Cursor, Side};
use super::problem::{Problem, Remedy};
use super::unit::{Unit, UnitKind};
use super::{NodeKind, codes};

#[derive(Debug, Default)]
pub(crate) struct Fragment {
    pub(crate) body: Body,
    pub(crate) result_count: usize,
    pub(crate) is_broken: bool,
    /// Why its types cannot hold. LLVM's own fragments have types that many targets lack, so this
    /// is a mistake only where a pattern uses the fragment.
    pub(crate) conflict: Option<Problem>,
    pub(crate) problems: Box<[Problem]>,
    pub(crate) mentions: Box<[RecordId]>,
}

#[derive(Debug, Default)]
pub(crate) struct Body {
    pub(crate) draft: Draft,
    pub(crate) alternatives: DraftIds,
    pub(crate) parameters: Box<[Name]>,
}

/// The fragments that have been prepared so far. Each is prepared when it is first needed.
pub(crate) struct Fragments {
    prepared: ByRecord<Fragment>,
    output_class: Option<Name>,
}

impl Fragments {
    pub(crate) fn new(world: &World) -> Self {
        Self { prepared: ByRecord::new(world), output_class: world.name("OutPatFrag") }
    }

    /// Returns them in the order in which LLVM prepares them: by name, with `OutPatFrag`s last.
    pub(crate) fn prepare_all(&self, context: Context) -> Vec<RecordId> {
        let mut records = context.world.derived("PatFrags");
        records.sort_by_cached_key(|record| record.is_a(self.output_class));
        records.iter().map(|it| it.id()).inspect(|&it| _ = self.prepare(context, it)).collect()
    }

    pub(crate) fn known(&self, record: RecordId) -> Option<&Fragment> {
        self.prepared.get(record)
    }

    fn prepare(&self, context: Context, record: RecordId) -> &Fragment {
        let unit = Unit { record, kind: UnitKind::Fragment };
        let compile =
            || Compiler::new(context, self, &mut Workbench::new(context), unit).fragment();
        // Each fragment of a chain of any length may wait for the one before it.
        self.prepared.get_or_make(record, || stacker::maybe_grow(4 << 20, 16 << 20, compile))
    }
}

impl<'b> Compiler<'_, 'b> {
    /// The fragment, if LLVM has prepared it by the time it reaches this unit. It inlines any other
    /// as written, which loses the types that only its own inference would give.
    pub(crate) fn finished(&self, record: RecordId) -> Option<&'b Fragment> {
        let (fragments, used) = (self.fragments, self.context.world.record(record));
        let is_earlier = || {
            let [own, other] = [used, self.record()].map(|it| it.is_a(fragments.output_class));
            own.cmp(&other).then_with(|| used.compare_names(self.record())).is_lt()
        };
        let is_fragment = || fragments.known(record).is_some() || used.is_a("PatFrags");
        (is_fragment() && (self.unit.kind != UnitKind::Fragment || is_earlier()))
            .then(|| fragments.prepare(self.context, record))
    }
}

impl<'a> Compiler<'a, '_> {
    fn fragment(mut self) -> Fragment {
        self.symbol(self.record());
        let mut conflict = None;
        let body = self.written_fragment().and_then(|(written, parameters)| {
            let mut roots = self.inline_all(&written)?;
            conflict = self.infer_fragment(&mut roots)?;
            let mut draft = Draft::default();
            let alternatives =
                roots.iter().map(|&root| draft.import_tree(self.draft, root)).collect();
            Ok(Body { draft, alternatives, parameters })
        });
        let is_broken = body.is_err();
        let body = body.unwrap_or_default();
        let results = body.alternatives.iter().map(|&root| body.draft[root].results.len());
        Fragment {
            result_count: results.max().unwrap_or(usize::from(is_broken)),
            body,
            is_broken,
            conflict,
            mentions: self.take_mentions(),
            problems: self.problems.into(),
        }
    }

    /// The alternatives and parameters of the unit, a fragment, with nothing inlined.
    pub(crate) fn written_fragment(&mut self) -> Outcome<(DraftIds, Box<[Name]>)> {
        let record = self.record();
        let side = if record.is_a("OutPatFrag") { Side::Result } else { Side::Source };
        let mut cursor = Cursor::default();
        let trees = record.list("Fragments").iter().map(|tree| self.parse(&mut cursor, tree, side));
        let trees: DraftIds = trees.collect::<Outcome<_>>()?;
        self.check()?;
        let parameters = self.parameters(&trees)?;

        if let Some(transform) = record.def("OperandTransform") {
            self.symbol(transform);
            if transform.string("XFormFunction").is_some_and(|code| !code.is_empty()) {
                for &tree in &trees {
                    self.draft
                        .edit_marks(tree, |marks| marks.push(Mark::Transform(transform.id())));
                }
            }
        }
        Ok((trees, parameters))
    }

    /// The name of a `node:$name` or `$name`, which an operand of the fragment replaces.
    pub(crate) fn parameter_of(&self, draft: &Draft, node: DraftId) -> Option<Name> {
        let is_placeholder = match draft[node].kind()? {
            NodeKind::Any(record) => self.context.world.record(record).given_name() == "node",
            kind => kind == NodeKind::Unset,
        };
        draft[node].name.filter(|_| is_placeholder)
    }

    fn parameters(&mut self, trees: &[DraftId]) -> Outcome<Box<[Name]>> {
        let site = Site::field(self.unit.record, "Operands");
        let list = self.record().dag("Operands").ok_or_else(|| self.abandon())?;
        if !list
            .operator()
            .def()
            .is_some_and(|operator| matches!(&*operator.name(), "ops" | "ins" | "outs"))
        {
            let message = "the operand list of a fragment starts with `ops`";
            self.report(Problem::new(&codes::BAD_FRAGMENT, site.clone().operator(), message));
        }
        let mut parameters = Vec::new();
        for (index, argument) in list.arguments().enumerate() {
            let is_node = argument.value.def().is_some_and(|leaf| leaf.given_name() == "node");
            let message = match argument.key {
                Some(name) if parameters.contains(&name) => {
                    format!("`${}` is listed twice", self.text(name))
                }
                Some(name) if is_node => {
                    parameters.push(name);
                    continue;
                }
                _ => format!(
                    "an operand of a fragment is written `node:${}`",
                    argument.name().unwrap_or("name")
                ),
            };
            self.report(Problem::new(&codes::BAD_FRAGMENT, site.clone().child(index), message));
        }
        self.check()?;

        let nodes = trees.iter().flat_map(|&tree| self.draft.walk(tree));
        let used: Vec<_> =
            nodes.filter_map(|node| Some((self.parameter_of(self.draft, node)?, node))).collect();
        let is_unused = |name: &Name| used.iter().all(|(used, _)| used != name);
        let unused: Vec<_> = parameters.iter().copied().filter(is_unused).collect();
        for &(name, node) in used.iter().filter(|(name, _)| !parameters.contains(name)) {
            let message = format!("`${}` is not an operand of this fragment", self.text(name));
            let problem = Problem::new(&codes::UNBOUND_NAME, self.site(node).name(), message);
            self.report(
                self.with_suggestion(
                    problem,
                    name,
                    if unused.is_empty() { &parameters } else { &unused },
                )
                .note(site.clone(), "the operands are listed here"),
            );
        }
        // A misspelt name also leaves the right one unused.
        self.check()?;
        for (index, &name) in
            parameters.iter().enumerate().filter(|(_, name)| unused.contains(name))
        {
            let name = self.text(name);
            let message = format!(
                "the fragment never uses its operand `${name}`; a use is written `node:${name}`"
            );
            self.report(Problem::new(
                &codes::UNUSED_NAME,
                site.clone().child(index).name(),
                message,
            ));
        }
        self.check().map(|()| parameters.into())
    }

    /// Proposes the one of `candidates` that `name` was probably meant to be.
    pub(crate) fn with_suggestion(
        &self,
        mut problem: Problem,
        name: Name,
        candidates: &[Name],
    ) -> Problem {
        let name = self.text(name);
        let closest = match candidates {
            &[only] => Some(self.text(only)),
            _ => evaluate::closest_name(
                name,
                candidates.iter().map(|&candidate| self.text(candidate)),
            ),
        };
        let Some(closest) = closest else { return problem };
        problem.message += &format!("; did you mean `${closest}`?");
        problem.remedy(Remedy::Replace { old: format!("${name}"), new: format!("${closest}") })
    }
}
