//! The two threads of a root. One evaluates; the other runs the checks of LLVM's backends, whose
//! cold cost must not delay the first. Each works on its newest job and forgets the older ones.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use evaluate::{Cancelled, Diagnostic, Evaluator, Observer, Place};

use super::Event;
use super::outbox::{Outbox, Progress};
use super::root::RootId;
use ide::analysis::{self, Cancellation, Evaluation, Lineage, Snapshot, Sources};
use ide::threads;

/// An edit whose evaluation ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// A job that takes this long has left much scratch memory behind.
const LONG_JOB: Duration = Duration::from_millis(500);

/// Each names the sources that it is about.
pub(super) enum Report {
    /// The diagnostics up to an edited statement, while the rest is still being evaluated.
    EditEvaluated(Arc<Sources>, Place, Vec<Diagnostic>),
    Evaluated(Arc<Sources>, Arc<Evaluation>),
    EvaluationFailed(Arc<Sources>, String),
    Checked(Arc<Sources>, Result<Vec<Diagnostic>, String>),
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
                        threads::release_memory();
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

pub(super) fn evaluator(reporter: Reporter) -> io::Result<Worker<Arc<Sources>>> {
    let (mut evaluator, lineage) = (Evaluator::default(), Arc::<Lineage>::default());
    let mut is_cold = true;
    Worker::start("evaluator", move |sources: Arc<Sources>, cancellation| {
        let mut watcher = Watcher {
            reporter: &reporter,
            sources: &sources,
            cancellation,
            next_report: Instant::now() + PROGRESS_DELAY,
            progress: if is_cold { reporter.progress("Loading") } else { None },
        };
        match catch_unwind(AssertUnwindSafe(|| evaluator.evaluate(&sources.program, &mut watcher)))
        {
            Ok(Ok(world)) => {
                is_cold = false;
                reporter.send(Report::Evaluated(
                    sources.clone(),
                    Arc::new(Evaluation::new(world, lineage.clone())),
                ));
            }
            Ok(Err(Cancelled)) => {}
            Err(panic) => {
                evaluator = Evaluator::default();
                reporter.send(Report::EvaluationFailed(sources.clone(), panic_message(&*panic)));
            }
        }
    })
}

struct Watcher<'a> {
    reporter: &'a Reporter,
    sources: &'a Arc<Sources>,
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
                self.sources.path(file).and_then(|path| path.file_name()).unwrap_or_default();
            progress.report(name.display().to_string(), (fraction * 100.0) as u32);
        }
    }

    fn edit_evaluated(&mut self, until: Place, diagnostics: Vec<Diagnostic>) {
        self.reporter.send(Report::EditEvaluated(self.sources.clone(), until, diagnostics));
    }
}

/// A snapshot whose evaluation is current, and the files that are open.
pub(super) type CheckInput = (Snapshot, Vec<evaluate::File>);

pub(super) fn checker(reporter: Reporter) -> io::Result<Worker<CheckInput>> {
    Worker::start("checker", move |(snapshot, open): CheckInput, cancellation| {
        let snapshot = snapshot.cancelled_by(cancellation);
        let check = || {
            let with_patterns =
                open.iter().any(|&file| analysis::bears_on_patterns(&snapshot, file));
            let is_slow = with_patterns && !snapshot.has_patterns();
            let _progress = is_slow.then(|| reporter.progress("Checking the patterns of"));
            analysis::backend_diagnostics(&snapshot, with_patterns)
        };
        let result = match catch_unwind(AssertUnwindSafe(check)) {
            Err(panic) if panic.is::<Cancelled>() => return,
            result => result.map_err(|panic| panic_message(&*panic)),
        };
        reporter.send(Report::Checked(snapshot.sources().clone(), result));
    })
}
