//! A folder of files for one test.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Tree {
    _folder: tempfile::TempDir,
    pub top: PathBuf,
}

impl Tree {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        // Every test also shows that such a path does no harm.
        let top = dunce::canonicalize(folder.path()).unwrap().join("my trée [1]");
        let tree = Self { _folder: folder, top };
        fs::create_dir_all(tree.top.join(".git")).unwrap();
        files.iter().for_each(|(name, text)| tree.write(name, text));
        tree
    }

    /// A copy of the example target.
    pub fn example() -> Self {
        let (tree, example) =
            (Self::new(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/toy"));
        for entry in walkdir::WalkDir::new(&example).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(&example).unwrap().to_str().unwrap();
                tree.write(name, &fs::read_to_string(entry.path()).unwrap());
            }
        }
        tree
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.top.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.top.join(name)).unwrap()
    }
}
