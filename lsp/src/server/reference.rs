//! Links from a diagnostic's code to its part of the manual, which the program carries with it.

use std::sync::LazyLock;

use tower_lsp::lsp_types::Url;

const TEXT: &str = include_str!("../../../docs/diagnostics.md");

/// An editor can open only what is a file.
static COPY: LazyLock<Option<Url>> = LazyLock::new(|| {
    let folder = project::cache_folder()?;
    let path = folder.join(concat!("diagnostics-", env!("CARGO_PKG_VERSION"), ".md"));
    if std::fs::read(&path).ok().as_deref() != Some(TEXT.as_bytes()) {
        std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, TEXT)).ok()?;
    }
    Url::from_file_path(path).ok()
});

pub(super) fn link(code: &str) -> Option<Url> {
    let start =
        TEXT.find(&format!("### `{code}`")).or_else(|| TEXT.find(&format!("| `{code}`")))?;
    let mut url = COPY.clone()?;
    url.set_fragment(Some(&format!("L{}", TEXT[..start].lines().count() + 1)));
    Some(url)
}
