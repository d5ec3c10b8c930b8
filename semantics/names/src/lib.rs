//! What the names in the text stand for, and where the parts of a record were written.
//!
//! The [`Resolver`] answers the first question, for editor features and for [`locate`], which
//! answers the second. It reads syntax trees and a `World`. It knows nothing of salsa, targets or
//! editors.

pub mod locate;
mod resolve;

pub use resolve::{Declaration, DeclarationKind, Meaning, Resolver, Setter, Texts, Type};
