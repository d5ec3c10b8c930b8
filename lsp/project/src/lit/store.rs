//! A recording on the disk: an SQLite database with a row for each test. docs/tests.md has the format.

use std::error::Error;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use rusqlite::{Connection, OpenFlags, params};
use rustc_hash::FxHashMap;
use selector::replay::{Basis, Replayed, Test};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{Files, canonical};

/// "tdls", in SQLite's `application_id`.
const APPLICATION: i32 = 0x7464_6c73;
const VERSION: i32 = 1;

const TABLES: &str = "
    CREATE TABLE tests (path TEXT PRIMARY KEY, stamp INTEGER NOT NULL, blocks BLOB NOT NULL, dags BLOB NOT NULL,
                        basis INTEGER NOT NULL, outcomes BLOB NOT NULL);
    CREATE TABLE bases (id INTEGER PRIMARY KEY, basis BLOB NOT NULL);";

pub(super) type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// Where the recording of a root lies unless the user says.
pub fn default_recording(root: &Path) -> Option<PathBuf> {
    let hash = xxh3_64(root.as_os_str().as_encoded_bytes());
    Some(
        crate::cache_folder()?
            .join(format!("{}-{hash:016x}.recording", root.file_stem()?.display())),
    )
}

/// A recording as it is now. It equals another until the file changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    path: PathBuf,
    /// The paths of tests are stored relative to it, so that a checkout can move.
    root_folder: PathBuf,
    stamp: (u64, Option<SystemTime>),
}

impl Source {
    /// `None` if no file is there.
    pub fn at(path: &Path, root_folder: &Path, files: &Files) -> Option<Self> {
        let path = files.find(path)?;
        let file = path.metadata().ok()?;
        Some(Self {
            path,
            root_folder: root_folder.to_owned(),
            stamp: (file.len(), file.modified().ok()),
        })
    }

    /// Its tests, by path.
    pub fn load(&self) -> Result<Vec<Replayed>, String> {
        // Writing may be needed, to undo the last step of a run that was killed.
        let tests = Store::open(&self.path, &self.root_folder, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .and_then(|store| store.tests());
        tests.map_err(|error| format!("cannot read the recording {}: {error}", self.path.display()))
    }
}

pub(super) fn pack(value: &impl Serialize) -> Fallible<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&serde_json::to_vec(value)?)?;
    Ok(encoder.finish()?)
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Fallible<T> {
    let mut text = Vec::new();
    ZlibDecoder::new(bytes).take(1 << 30).read_to_end(&mut text)?;
    Ok(serde_json::from_slice(&text)?)
}

pub(super) struct Store {
    connection: Connection,
    root_folder: PathBuf,
    /// The basis that was stored last, and its row.
    basis: Option<(Arc<Basis>, i64)>,
}

impl Store {
    pub(super) fn create(path: &Path, root_folder: &Path) -> Fallible<Self> {
        std::fs::create_dir_all(canonical(path).parent().unwrap_or(path))?;
        Self::open(
            path,
            root_folder,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
        )
    }

    fn open(path: &Path, root_folder: &Path, flags: OpenFlags) -> Fallible<Self> {
        let connection = Connection::open_with_flags(canonical(path), flags)?;
        connection.busy_timeout(Duration::from_secs(20))?;
        let number = |query: &str| connection.query_row(query, [], |row| row.get::<_, i32>(0));
        match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
            (APPLICATION, VERSION) => {}
            (APPLICATION, version) => {
                return Err(format!(
                    "it has format {version}, and this tdls knows only {VERSION}; use a newer tdls"
                )
                .into());
            }
            (0, 0)
                if flags.contains(OpenFlags::SQLITE_OPEN_CREATE)
                    && number("SELECT count(*) FROM sqlite_schema")? == 0 =>
            {
                let stamp = format!(
                    "PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION};"
                );
                connection.execute_batch(&format!(
                    "PRAGMA auto_vacuum = FULL; BEGIN; {stamp} {TABLES} COMMIT;"
                ))?;
            }
            _ => return Err("it is no recording of tdls".into()),
        }
        Ok(Self { connection, root_folder: root_folder.to_owned(), basis: None })
    }

    fn key(&self, test: &Path) -> String {
        let relative =
            pathdiff::diff_paths(test, &self.root_folder).unwrap_or_else(|| test.to_owned());
        relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The stamp of each test.
    pub(super) fn stamps(&self) -> Fallible<FxHashMap<PathBuf, i64>> {
        let mut query = self.connection.prepare("SELECT path, stamp FROM tests")?;
        let rows = query.query_map([], |row| {
            Ok((canonical(&self.root_folder.join(row.get::<_, String>(0)?)), row.get(1)?))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub(super) fn tests(&self) -> Fallible<Vec<Replayed>> {
        let reading = self.connection.unchecked_transaction()?;
        let mut query = reading.prepare("SELECT id, basis FROM bases")?;
        let rows =
            query.query_map([], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, Vec<u8>>(1)?)))?;
        let bases: FxHashMap<_, Arc<Basis>> =
            rows.flatten().filter_map(|(id, bytes)| Some((id, unpack(&bytes).ok()?))).collect();

        let mut query = reading
            .prepare("SELECT path, blocks, dags, basis, outcomes FROM tests ORDER BY path")?;
        let (mut rows, mut tests) = (query.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            let dags: Vec<u8> = row.get(2)?;
            let mut test = Replayed::new(Test {
                path: canonical(&self.root_folder.join(row.get::<_, String>(0)?)),
                lowered: unpack(&row.get::<_, Vec<u8>>(1)?)?,
                dags: Box::new(move || unpack(&dags).unwrap_or_default()),
            });
            // Outcomes only save time, so those that this version cannot read are found again.
            let outcomes = unpack::<Vec<_>>(&row.get::<_, Vec<u8>>(4)?)
                .ok()
                .filter(|it| it.len() == test.outcomes.len());
            if let Some((basis, outcomes)) = bases.get(&row.get::<_, i64>(3)?).zip(outcomes) {
                (test.basis, test.outcomes) = (basis.clone(), outcomes);
            }
            tests.push(test);
        }
        Ok(tests)
    }

    fn basis_id(&mut self, basis: &Arc<Basis>) -> Fallible<i64> {
        if let Some((_, id)) = self.basis.as_ref().filter(|(known, _)| Arc::ptr_eq(known, basis)) {
            return Ok(*id);
        }
        let bytes = pack(basis)?;
        let id = xxh3_64(&bytes).cast_signed();
        self.connection
            .execute("INSERT OR IGNORE INTO bases VALUES (?1, ?2)", params![id, bytes])?;
        Ok(self.basis.insert((basis.clone(), id)).1)
    }

    /// Each test is a transaction of its own, so an interrupted run loses none that was stored.
    pub(super) fn put(&mut self, test: &Replayed, stamp: i64, dags: &[u8]) -> Fallible<()> {
        let (key, basis) = (self.key(&test.test.path), self.basis_id(&test.basis)?);
        let row =
            params![key, stamp, pack(&test.test.lowered)?, dags, basis, pack(&test.outcomes)?];
        self.connection
            .execute("INSERT OR REPLACE INTO tests VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row)?;
        Ok(())
    }

    pub(super) fn remove(&self, test: &Path) -> Fallible<()> {
        self.connection.execute("DELETE FROM tests WHERE path = ?1", [self.key(test)])?;
        Ok(())
    }

    /// Stores newer outcomes, and drops the bases that no test needs any more.
    pub(super) fn update<'t>(&mut self, tests: impl Iterator<Item = &'t Replayed>) -> Fallible<()> {
        self.connection.execute_batch("BEGIN")?;
        for test in tests {
            let row = params![
                self.basis_id(&test.basis)?,
                pack(&test.outcomes)?,
                self.key(&test.test.path)
            ];
            self.connection
                .execute("UPDATE tests SET basis = ?1, outcomes = ?2 WHERE path = ?3", row)?;
        }
        Ok(self
            .connection
            .execute_batch("DELETE FROM bases WHERE id NOT IN (SELECT basis FROM tests); COMMIT")?)
    }
}
