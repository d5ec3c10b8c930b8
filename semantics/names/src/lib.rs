//! What the names in the text stand for, and where the parts of a record were written.
//!
//! It reads syntax trees and a `World`. It knows nothing of salsa, targets or editors.

pub mod locate;
