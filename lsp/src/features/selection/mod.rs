//! Samples in the editor.
