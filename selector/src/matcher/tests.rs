//! Tests of selection through text, on a small target. `.ci/check_selector.py` compares the same
//! rules with `llc` on real targets.

mod fixture;
mod hand;
mod logs;
mod reading;
mod rules;
