//! The two threads of a root. One evaluates; the other runs the checks of LLVM's backends, whose
//! cold cost must not delay the first. Each works on its newest job and forgets the older ones.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use evaluate::{
    Cancellation, Cancelled, Diagnostic, Evaluator, File, Observer, Place, Program, World,
};
use semantics::{Database, is_cancellation, threads};

use super::Event;
use super::outbox::{Outbox, Progress};
use super::root::RootId;
use ide::analysis::{self, Snapshot, Warmth};

/// An edit whose evaluation ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// A job that takes this long has left much scratch memory behind.
const LONG_JOB: Duration = Duration::from_millis(500);

pub(super) enum Report {
    /// The diagnostics up to an edited statement, while the rest is still being evaluated.
    EditEvaluated(Arc<Program>, Place, Vec<Diagnostic>),
    Evaluated(World),
    EvaluationFailed(Arc<Program>, String),
    /// By the number of the [`Check`].
    Checked(u64, Arc<Program>, Result<Vec<Diagnostic>, String>),
    CheckInterrupted(u64),
}

#[derive(Clone)]
pub(super) struct Reporter {
    pub(super) root: RootId,
    pub(super) name: String,
    pub(super) events: Sender<Event>,
    /// `None` if the client shows no progress.
    pub(super) outbox: Option<Outbox>,
}

impl Reporter {
    fn send(&self, report: Report) {
        _ = self.events.send(Event::Background(self.root, report));
    }

    fn progress(&self, verb: &str) -> Option<Progress> {
        self.outbox.as_ref().map(|outbox| outbox.progress(format!("{verb} {}", self.name)))
    }
}

pub(super) fn panic_message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("a panic").to_owned()
}

struct Job<T> {
    input: T,
    /// How long to wait for a newer job before starting.
    delay: Duration,
    cancellation: Cancellation,
}

/// Dropping it ends the thread, which then frees what it holds.
pub(super) struct Worker<T> {
    jobs: Sender<Job<T>>,
    last: Cancellation,
}

impl<T: Send + 'static> Worker<T> {
    fn start(
        name: &'static str,
        mut work: impl FnMut(T, Cancellation) + Send + 'static,
    ) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        threads::spawn(name, move || {
            while let Some(job) = newest(&queue) {
                if !job.cancellation.is_cancelled() {
                    let _span = tracing::debug_span!("job", name).entered();
                    let started = Instant::now();
                    work(job.input, job.cancellation);
                    if started.elapsed() > LONG_JOB {
                        crate::memory::release();
                    }
                }
            }
        })?;
        Ok(Self { jobs, last: Cancellation::default() })
    }

    /// Cancels the job before it.
    pub(super) fn submit(&mut self, input: T, delay: Duration) {
        std::mem::take(&mut self.last).cancel();
        _ = self.jobs.send(Job { input, delay, cancellation: self.last.clone() });
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.last.cancel();
    }
}

fn newest<T>(queue: &Receiver<Job<T>>) -> Option<Job<T>> {
    let mut job = queue.recv().ok()?;
    while let Ok(newer) = queue.recv_timeout(job.delay) {
        job = newer;
    }
    Some(job)
}

pub(super) fn evaluator(reporter: Reporter) -> io::Result<Worker<Arc<Program>>> {
    let mut evaluator = Evaluator::default();
    let mut is_cold = true;
    Worker::start("evaluator", move |program: Arc<Program>, cancellation| {
        let mut watcher = Watcher {
            reporter: &reporter,
            program: &program,
            cancellation,
            next_report: Instant::now() + PROGRESS_DELAY,
            progress: if is_cold { reporter.progress("Loading") } else { None },
        };
        match catch_unwind(AssertUnwindSafe(|| evaluator.evaluate(&program, &mut watcher))) {
            Ok(Ok(world)) => {
                is_cold = false;
                reporter.send(Report::Evaluated(world));
            }
            Ok(Err(Cancelled)) => {}
            Err(panic) => {
                evaluator = Evaluator::default();
                reporter.send(Report::EvaluationFailed(program.clone(), panic_message(&*panic)));
            }
        }
    })
}

struct Watcher<'a> {
    reporter: &'a Reporter,
    program: &'a Arc<Program>,
    cancellation: Cancellation,
    next_report: Instant,
    progress: Option<Progress>,
}

impl Observer for Watcher<'_> {
    fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    fn progress(&mut self, evaluate::Progress { file, fraction }: evaluate::Progress) {
        let now = Instant::now();
        if now < self.next_report {
            return;
        }
        self.next_report = now + PROGRESS_DELAY / 2;
        self.progress = self.progress.take().or_else(|| self.reporter.progress("Evaluating"));
        if let Some(progress) = &self.progress {
            let name =
                self.program.source(file).and_then(|it| it.path.file_name()).unwrap_or_default();
            progress.report(name.display().to_string(), (fraction * 100.0) as u32);
        }
    }

    fn edit_evaluated(&mut self, until: Place, diagnostics: Vec<Diagnostic>) {
        self.reporter.send(Report::EditEvaluated(self.program.clone(), until, diagnostics));
    }
}

/// A job for the checker.
pub(super) struct Check {
    pub(super) number: u64,
    /// Its world is that of the current text.
    pub(super) database: Database,
    pub(super) program: Arc<Program>,
    pub(super) warmth: Warmth,
    pub(super) open_files: Vec<File>,
}

pub(super) fn checker(reporter: Reporter) -> io::Result<Worker<Check>> {
    Worker::start("checker", move |job: Check, cancellation| {
        let snapshot = Snapshot::new(&job.database).cancelled_by(cancellation);
        let snapshot = snapshot.with_patterns(job.warmth.clone(), true);
        let check = || {
            let bears_on_patterns = |&file| analysis::bears_on_patterns(&snapshot, file);
            let is_warm = job.warmth.is_warm();
            let with_patterns = is_warm || job.open_files.iter().any(bears_on_patterns);
            let is_slow = with_patterns && !is_warm;
            let _progress = is_slow.then(|| reporter.progress("Checking the patterns of"));
            analysis::backend_diagnostics(&snapshot, with_patterns)
        };
        reporter.send(match catch_unwind(AssertUnwindSafe(check)) {
            Err(payload) if is_cancellation(&*payload) => Report::CheckInterrupted(job.number),
            result => {
                let result = result.map_err(|panic| panic_message(&*panic));
                Report::Checked(job.number, job.program, result)
            }
        });
    })
}
