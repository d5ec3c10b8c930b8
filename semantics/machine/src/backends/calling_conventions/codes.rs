//! The kinds of mistake that this subject reports.

evaluate::declare_codes! {}
