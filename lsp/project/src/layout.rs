//! What the arrangement of folders says: where includes may be, and which LLVM they belong to.

use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

use super::files::{Files, canonical, is_tablegen};

/// How far above a file the files that include it are looked for.
const NEARBY_LEVELS: usize = 4;
/// Bounds the search of a whole tree, which may turn out to be a home folder.
const MOST_ENTRIES: usize = 200_000;

/// The folder of `file` and those just above it, as far as the top of its repository.
pub(super) fn nearby_folders(file: &Path) -> Vec<&Path> {
    let mut folders = Vec::new();
    for folder in file.ancestors().skip(1).take(NEARBY_LEVELS) {
        folders.push(folder);
        if folder.join(".git").exists() {
            break;
        }
    }
    folders
}

/// The `include` folder that `file` lies in.
pub(super) fn enclosing_include_folder(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| folder.ends_with("include"))
}

/// The folders that a build passes for `root` in any case: its own, and its project's `include`.
pub(super) fn usual_folders(root: &Path) -> Vec<PathBuf> {
    let own = root.parent().map(Path::to_owned);
    let beside = || {
        let mut folders = nearby_folders(root).into_iter().map(|folder| folder.join("include"));
        folders.find(|folder| folder.is_dir()).map(|folder| canonical(&folder))
    };
    let project = enclosing_include_folder(root).map(Path::to_owned).or_else(beside);
    let mut folders: Vec<_> = own.into_iter().chain(project).collect();
    folders.dedup();
    folders
}

/// Where else in the tree `includer` may expect `name` to be, the likeliest first.
pub(super) fn further_folders(includer: &Path, name: &str) -> Vec<PathBuf> {
    let project = name.split_once('/').map(|(project, _)| project);
    let mut folders: Vec<_> = nearby_folders(includer).into_iter().map(Path::to_owned).collect();
    for above in includer.ancestors().skip(1) {
        folders.push(above.join("include"));
        // In llvm-project, `mlir/IR/OpBase.td` is in `mlir/include`.
        folders.extend(project.map(|project| above.join(project).join("include")));
    }
    folders
}

/// Whether `folder` holds LLVM's own headers, so that those of another LLVM must not be mixed in.
pub(super) fn holds_llvm(folder: &Path) -> bool {
    folder.join("llvm/Target/Target.td").is_file()
}

/// The include folders of the LLVMs on this machine: that on `PATH`, then the newest.
pub(super) fn installed_folders() -> Vec<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let program = format!("llvm-config{}", env::consts::EXE_SUFFIX);
    let programs = env::split_paths(&search_path).map(|folder| folder.join(&program));
    let mut prefixes: Vec<_> = programs
        .filter(|program| program.is_file())
        .filter_map(|program| Some(canonical(&program).parent()?.parent()?.to_owned()))
        .collect();

    let mut versioned: Vec<_> = ["/usr/lib", "/usr/lib64", "/usr/local"]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten())
        .filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let version: u32 = name.strip_prefix("llvm")?.trim_start_matches('-').parse().ok()?;
            Some((std::cmp::Reverse(version), entry.path()))
        })
        .collect();
    versioned.sort();
    prefixes.extend(versioned.into_iter().map(|(_, prefix)| prefix));
    let usual = ["/opt/homebrew/opt/llvm", "/usr/local/opt/llvm", "/usr/local", "/usr"];
    prefixes.extend(usual.map(PathBuf::from));
    prefixes.into_iter().map(|prefix| prefix.join("include")).filter(|path| path.is_dir()).collect()
}

/// The major version of the checkout or installation that an include folder belongs to.
pub(super) fn llvm_version(include_folder: &Path) -> Option<u32> {
    let places = [
        ("llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR"),
        ("../../cmake/Modules/LLVMVersion.cmake", "set(LLVM_VERSION_MAJOR"),
        ("../CMakeLists.txt", "set(LLVM_VERSION_MAJOR"),
        ("../../llvm/CMakeLists.txt", "set(LLVM_VERSION_MAJOR"),
    ];
    places.into_iter().find_map(|(file, prefix)| {
        let text = Files::default().text(&include_folder.join(file)).ok()?;
        let values = text.lines().filter_map(|line| line.trim().strip_prefix(prefix));
        values.filter_map(|rest| rest.trim_end_matches(')').trim().parse::<u32>().ok()).next()
    })
}

/// The TableGen files below `tree`, without those of tests, builds and hidden folders.
pub(super) fn sources_below(tree: &Path) -> Vec<PathBuf> {
    let is_skipped = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.')
            || matches!(&*name, "test" | "unittests" | "node_modules")
            || ["CMakeCache.txt", "CACHEDIR.TAG"].iter().any(|mark| folder.join(mark).exists())
    };
    let entries = WalkDir::new(tree).sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_type().is_dir() || !is_skipped(entry.path())
    });
    let paths = entries.take(MOST_ENTRIES).flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| is_tablegen(path) && path.is_file()).map(|path| canonical(&path)).collect()
}
