//! Notices changes on the disk to whatever has been looked at.
//!
//! A path is watched before it is read, so no change falls between the two. Only folders are
//! watched, each by itself, so the size of the checkout does not matter.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

pub(crate) struct Watcher {
    system: RecommendedWatcher,
    /// Each path that was looked at and each folder above it, as spelled.
    paths: BTreeSet<PathBuf>,
    /// The folders whose entries matter.
    listed: BTreeSet<PathBuf>,
    watched: BTreeSet<PathBuf>,
    /// The system names a folder by its canonical path.
    spellings: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// The symbolic links to each path.
    links: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
}

impl Watcher {
    /// `report` must not use this watcher: adding a watch waits for the thread that calls it.
    pub(crate) fn new(report: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Self> {
        let handler = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if !event.need_rescan() => report(event.paths),
            // Events were lost, and the empty path stands for everything.
            _ => report(vec![PathBuf::new()]),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let (paths, listed, watched, spellings, links) = Default::default();
        let system = RecommendedWatcher::new(handler, config)?;
        Ok(Self { system, paths, listed, watched, spellings, links })
    }

    /// From now on, a change to what `path` names is reported.
    pub(crate) fn add(&mut self, path: &Path) {
        self.follow(path);
        path.parent().into_iter().for_each(|folder| self.watch(folder));
    }

    /// The same, and for each entry that comes or goes.
    pub(crate) fn add_entries(&mut self, folder: &Path) {
        self.follow(folder);
        self.listed.insert(folder.to_owned());
        self.watch(folder);
    }

    /// Watches the steps on the way to `path` that are links or are missing. A real folder reports
    /// its own end.
    fn follow(&mut self, path: &Path) {
        let Some(parent) = path.parent().filter(|_| self.paths.insert(path.to_owned())) else {
            return;
        };
        self.follow(parent);
        if !fs::symlink_metadata(path).is_ok_and(|found| found.is_dir()) {
            self.watch(parent);
            if let Ok(target) = fs::read_link(path).map(|target| parent.join(target)) {
                self.links.entry(target.clone()).or_default().insert(path.to_owned());
                self.follow(&target);
            }
        }
    }

    fn watch(&mut self, folder: &Path) {
        if !self.watched.contains(folder)
            && let Ok(canonical) = dunce::canonicalize(folder)
        {
            self.watched.insert(folder.to_owned());
            if let Err(error) = self.system.watch(&canonical, RecursiveMode::NonRecursive) {
                tracing::warn!("cannot watch {}: {error}", canonical.display());
            }
            self.spellings.entry(canonical).or_default().insert(folder.to_owned());
        }
    }

    /// The paths, as they were spelled, at or below which an event at `path` may have changed
    /// something, each with whether it was looked at by name. They are watched anew when they are
    /// next looked at.
    pub(crate) fn take_reached(&mut self, path: &Path) -> BTreeMap<PathBuf, bool> {
        let spelled = |folder| self.spellings.get(folder).into_iter().flatten();
        let mut pending: Vec<_> = spelled(path).cloned().chain([path.to_owned()]).collect();
        if let Some((folder, name)) = path.parent().zip(path.file_name()) {
            pending.extend(spelled(folder).map(|folder| folder.join(name)));
        }
        let mut reached = BTreeMap::new();
        while let Some(path) = pending.pop() {
            let from = (Bound::Included(&*path), Bound::Unbounded);
            let below = self.paths.range::<Path, _>(from).take_while(|it| it.starts_with(&path));
            let below: Vec<_> = below.cloned().collect();
            for known in &below {
                self.paths.remove(known);
                self.watched.remove(known);
                pending.extend(self.links.remove(known).into_iter().flatten());
            }
            if !below.is_empty() || path.parent().is_some_and(|it| self.listed.contains(it)) {
                *reached.entry(path).or_default() |= !below.is_empty();
            }
        }
        reached
    }
}
