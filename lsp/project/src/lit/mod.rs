//! From LLVM IR and lit tests to basic blocks, by way of the user's `llc`.
//!
//! No command of a test is ever run, and no shell. `llc` gets only flags that are listed here,
//! and the target's own numeric ones.

mod llc;
mod module;
mod record;
mod run_lines;
mod store;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use llc::Llc;
pub use module::Module;
pub use record::{Event, Tally, record};
pub use run_lines::{Invocation, Skip, invocations};
pub use store::{Source, default_recording};

use selector::matcher::{Selector, Settings, SettingsError};
use selector::replay::{Block, Lowered};
use selector::sample::split_option;

/// For all runs of one test.
pub const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The blocks of a module, as far as `llc` came.
#[derive(Default)]
pub struct Lowering {
    /// All but their DAGs.
    pub lowered: Lowered,
    /// The DAG of each block, as selection starts.
    pub dags: Vec<String>,
    /// Why `llc` failed.
    pub failure: Option<String>,
}

/// One run of `llc`, ready to start.
#[derive(Clone)]
pub struct Job {
    invocation: Invocation,
    text: String,
    module: Module,
}

/// What a [`Job`] has logged.
pub struct Log {
    job: Job,
    text: String,
    failure: Option<String>,
}

impl Job {
    /// Fills in what the invocation leaves to the module, or else to `llc`.
    pub fn new(
        mut invocation: Invocation,
        text: &str,
        llc: &Llc,
        selector: Selector,
    ) -> Result<Self, Skip> {
        let text = invocation
            .substitutions
            .iter()
            .fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        let module = Module::new(&text);
        let settings = &mut invocation.settings;
        invocation.dropped.retain(|flag| {
            let own = numeric_option(flag).filter(|(name, _)| selector.has_plain_option(name));
            settings.options.extend(own.map(|(name, value)| (name.to_owned(), value.to_string())));
            own.is_none()
        });
        if settings.triple.is_empty() {
            settings.triple = module.triple.clone().unwrap_or_else(|| llc.default_triple.clone());
        }
        if let Some(abi) = &module.abi {
            settings.options.entry("target-abi".to_owned()).or_insert_with(|| abi.clone());
        }
        match selector.subtarget(settings) {
            Err(SettingsError::ForeignTriple { .. }) => Err(Skip::OtherTarget),
            _ => Ok(Self { invocation, text, module }),
        }
    }

    /// The run for one question about a file. What `given` leaves open comes from the first `RUN`
    /// line for this target, and else from the module.
    pub fn for_question(
        given: &Settings,
        text: &str,
        llc: &Llc,
        selector: Selector,
    ) -> Result<Self, String> {
        let written = invocations(text).into_iter().flatten().filter(|_| given.triple.is_empty());
        let mut jobs = written.chain([Invocation::default()]).map(|mut invocation| {
            let settings = &mut invocation.settings;
            if !given.cpu.is_empty() || !given.features.is_empty() {
                (settings.cpu, settings.features) = (given.cpu.clone(), given.features.clone());
            }
            if !given.triple.is_empty() {
                settings.triple = given.triple.clone();
            }
            settings.options.extend(given.options.clone());
            settings.attributes.extend(given.attributes.clone());
            settings.assumptions = given.assumptions.clone();
            Self::new(invocation, text, llc, selector)
        });
        jobs.find_map(Result::ok).ok_or_else(|| {
            let (name, triples) = (selector.target.name(), selector.triples().join("`, `"));
            format!("neither a `RUN` line nor the module is for {name}; choose a triple, such as `{triples}`")
        })
    }

    /// The module that it compiles.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// This needs no database, and so need not hold one.
    pub fn run(self, llc: &Llc, limit: Duration) -> Log {
        let (text, failure) = llc.run(&self.invocation, &self.text, limit);
        Log { job: self, text, failure }
    }
}

/// The name and the value of a flag that is a switch or has a number.
fn numeric_option(flag: &str) -> Option<(&str, i64)> {
    let (name, value) = split_option(flag)?;
    let number = match value {
        None | Some("true") => 1,
        Some("false") => 0,
        Some(number) => number.parse().ok()?,
    };
    Some((name, number))
}

impl Lowering {
    /// Adds the blocks of a run. A run that turns out to be another target's adds nothing.
    pub fn add(&mut self, log: Log, selector: Selector) -> Result<(), Skip> {
        let Job { invocation, module, .. } = &log.job;
        let blocks = llc::blocks(&log.text);
        let codes: Vec<_> = blocks
            .iter()
            .map(|block| {
                block.selected.map(|(trace, listing)| selector.logged_code(trace, listing))
            })
            .collect();
        if 2 * codes.iter().flatten().filter(|code| code.is_err()).count() > codes.len() {
            return Err(Skip::OtherTarget);
        }
        for (block, code) in blocks.iter().zip(codes) {
            let function = module.function_of_block(block.title);
            let mut settings = invocation.settings.clone();
            for (name, value) in function.iter().flat_map(|it| &it.attributes) {
                settings.attributes.entry(name.clone()).or_insert_with(|| value.clone());
            }
            if settings.attributes.contains_key("optnone") {
                settings.options.insert("O".to_owned(), "0".to_owned());
            }
            let subtargets = &mut self.lowered.subtargets;
            let subtarget =
                subtargets.iter().rposition(|it| *it == settings).unwrap_or_else(|| {
                    subtargets.push(settings);
                    subtargets.len() - 1
                });
            let unnamed = block.title.rsplit_once(':').map_or(block.title, |(name, _)| name);
            let (code, matched) =
                code.map(Result::unwrap_or_default).map(|it| (it.code, it.matched)).unzip();
            self.lowered.blocks.push(Block {
                function: function.map_or(unnamed, |it| &it.name).to_owned(),
                line: function.map_or(1, |it| it.line),
                subtarget,
                is_faithful: invocation.dropped.is_empty(),
                code,
                matched: matched.flatten(),
            });
            self.dags.push(block.dag.to_owned());
        }
        self.failure = self.failure.take().or(log.failure);
        Ok(())
    }
}
