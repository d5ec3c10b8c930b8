//! Source places for evaluated values.
