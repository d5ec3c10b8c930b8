//! Files are known by canonical path, and named to the client as the client names them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::Url;

use project::files::canonical;

/// The canonical path of a `file:` URI. Other schemes, such as `git:`, name other texts.
pub(super) fn path_of(uri: &Url) -> Option<PathBuf> {
    Some(canonical(&uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?))
}

#[derive(Clone, Debug, Default)]
pub(super) struct Uris {
    pub(super) documents: FxHashMap<PathBuf, Url>,
    pub(super) folders: Vec<(PathBuf, Url)>,
}

impl Uris {
    pub(super) fn uri(&self, path: &Path) -> Option<Url> {
        if let Some(uri) = self.documents.get(path) {
            return Some(uri.clone());
        }
        // A workspace that was opened through a link must not seem to lead out of itself.
        let within_folder = self.folders.iter().find_map(|(folder, uri)| {
            let parts: Option<Vec<_>> =
                path.strip_prefix(folder).ok()?.iter().map(|it| it.to_str()).collect();
            let mut uri = uri.clone();
            uri.path_segments_mut().ok()?.pop_if_empty().extend(parts?);
            Some(uri)
        });
        within_folder.or_else(|| Url::from_file_path(path).ok())
    }

    pub(super) fn path(&self, uri: &Url) -> Option<PathBuf> {
        let open = self.documents.iter().find(|(_, open)| *open == uri);
        open.map(|(path, _)| path.clone()).or_else(|| path_of(uri))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_keep_the_spelling_of_their_workspace() {
        let folder = std::env::temp_dir().join("real");
        let uris = Uris {
            folders: vec![(folder.clone(), "file:///c%3A/link/".parse().unwrap())],
            ..Uris::default()
        };
        let uri = uris.uri(&folder.join("a b").join("é#%.td")).unwrap();
        assert_eq!(uri.as_str(), "file:///c%3A/link/a%20b/%C3%A9%23%25.td");
    }

    #[test]
    fn only_file_uris_are_files() {
        assert_eq!(path_of(&"git:/c:/a.td".parse().unwrap()), None);
    }

    #[cfg(windows)]
    #[test]
    fn a_drive_has_one_spelling() {
        let paths = ["c%3A", "c:", "C:"]
            .map(|drive| path_of(&format!("file:///{drive}/new.td").parse().unwrap()));
        assert!(paths[0].is_some() && paths.iter().all(|path| *path == paths[0]), "{paths:?}");
    }
}
