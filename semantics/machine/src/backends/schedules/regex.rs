//! `instregex`: POSIX extended regular expressions, as LLVM's `regcomp.c` reads them.
//!
//! A target has tens of thousands of both names and expressions. So an expression is not tried on
//! each name: it walks a trie of all names at once, and never sees those that differ early.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use evaluate::{RecordId, World};

/// How deeply groups may nest.
const DEPTH_LIMIT: usize = 100;
/// How many positions one expression may visit.
const STEP_LIMIT: usize = 20_000_000;
/// `RE_DUP_MAX`.
const LARGEST_COUNT: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Failure {
    Malformed(&'static str),
    /// It has a back reference or a collating element, or is past a limit.
    Unknown,
}

/// Some names, each with what it stands for.
pub(super) struct Names<'w, T = RecordId> {
    sorted: Vec<(Cow<'w, str>, T)>,
    /// Each prefix of a name, in order, then one that only marks the end.
    prefixes: Vec<Prefix>,
}

#[derive(Clone, Copy)]
struct Prefix {
    last_byte: u8,
    is_name: bool,
    /// The first name that starts so.
    first_name: u32,
    /// The first prefix that does not start so.
    end: u32,
}

/// How much of some names has been matched, and whether `$` has said that nothing follows.
type Position = (u32, bool);

enum Expression {
    /// One of the bytes whose bit is set. Names that are not ASCII share the last bit.
    Byte(u128),
    Start,
    End,
    Sequence(Vec<Expression>),
    Choice(Vec<Expression>),
    Repeat {
        body: Box<Expression>,
        least: usize,
        most: Option<usize>,
    },
}

fn bit(byte: u8) -> u128 {
    1 << byte.min(127)
}

impl<'w> Names<'w> {
    pub(super) fn of_instructions(world: &'w World) -> Self {
        Self::new(world.derived_in_order("Instruction").map(|it| (it.name(), it.id())).collect())
    }
}

impl<'w, T: Copy> Names<'w, T> {
    pub(super) fn new(mut sorted: Vec<(Cow<'w, str>, T)>) -> Self {
        sorted.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        let empty = Prefix { last_byte: 0, is_name: false, first_name: 0, end: 0 };
        let mut prefixes = vec![empty];
        let (mut open, mut previous) = (vec![0], "");
        for (first_name, (name, _)) in (0..).zip(&sorted) {
            let shared = previous.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
            let end = prefixes.len() as u32;
            open.drain(shared + 1..).for_each(|closed: usize| prefixes[closed].end = end);
            for last_byte in name.bytes().skip(shared) {
                open.push(prefixes.len());
                prefixes.push(Prefix { last_byte, first_name, ..empty });
            }
            prefixes[open[name.len()]].is_name = true;
            previous = name;
        }
        let end = prefixes.len() as u32;
        open.into_iter().for_each(|closed| prefixes[closed].end = end);
        prefixes.push(Prefix { first_name: sorted.len() as u32, ..empty });
        Self { sorted, prefixes }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.sorted.iter().map(|(name, _)| &**name)
    }

    /// Those whose names start with something that `pattern` matches, by name.
    pub(super) fn matching(&self, pattern: &str) -> Result<Vec<T>, Failure> {
        // LLVM adds the group only where there is no `^`. So in `^A|B`, `B` may stand anywhere.
        let anchored = match pattern {
            "" | "^" => Cow::Borrowed("^"),
            _ if pattern.starts_with('^') => Cow::Borrowed(pattern),
            _ => Cow::Owned(format!("^({pattern})")),
        };
        let mut parser = Parser { rest: anchored.as_bytes(), depth: 0 };
        let mut walk = Walk { prefixes: &self.prefixes, steps: 0 };
        let mut ends = Vec::new();
        for branch in parser.branches()? {
            let starts = match branch.first() {
                Some(Expression::Start) => vec![(0, false)],
                _ => (0..self.prefixes[0].end).map(|prefix| (prefix, false)).collect(),
            };
            ends.extend(walk.advance(&Expression::Sequence(branch), starts)?);
        }

        ends.sort_unstable();
        let (mut found, mut next) = (Vec::new(), 0);
        for (prefix, is_whole) in ends {
            let prefix = self.prefixes[prefix as usize];
            let end = match is_whole {
                true => prefix.first_name + 1,
                false => self.prefixes[prefix.end as usize].first_name,
            };
            found.extend((prefix.first_name.max(next)..end).map(|it| self.sorted[it as usize].1));
            next = next.max(end);
        }
        Ok(found)
    }
}

struct Walk<'a> {
    prefixes: &'a [Prefix],
    steps: usize,
}

impl Walk<'_> {
    /// Where `expression` can end if it starts at one of `positions`. Neither list has repeats.
    fn advance(
        &mut self,
        expression: &Expression,
        mut positions: Vec<Position>,
    ) -> Result<Vec<Position>, Failure> {
        self.steps += positions.len() + 1;
        if self.steps > STEP_LIMIT {
            return Err(Failure::Unknown);
        }
        if positions.is_empty() {
            return Ok(positions);
        }
        match expression {
            Expression::Byte(bytes) => return Ok(self.step(*bytes, &positions)),
            Expression::Start => positions.retain(|&(prefix, _)| prefix == 0),
            Expression::End => {
                positions.retain(|&(prefix, _)| self.prefixes[prefix as usize].is_name);
                positions.iter_mut().for_each(|position| position.1 = true);
                positions = distinct(positions);
            }
            Expression::Sequence(parts) => {
                for part in parts {
                    positions = self.advance(part, positions)?;
                }
            }
            Expression::Choice(branches) => {
                let mut ends = Vec::new();
                for branch in branches {
                    ends.extend(self.advance(branch, positions.clone())?);
                }
                positions = distinct(ends);
            }
            Expression::Repeat { body, least, most } => {
                for _ in 0..*least {
                    positions = self.advance(body, positions)?;
                }
                positions = self.repeat(body, most.map(|most| most - least), positions)?;
            }
        }
        Ok(positions)
    }

    fn step(&self, bytes: u128, positions: &[Position]) -> Vec<Position> {
        let mut longer = Vec::new();
        for &(prefix, _) in positions.iter().filter(|(_, is_whole)| !is_whole) {
            let mut child = prefix + 1;
            while child < self.prefixes[prefix as usize].end {
                let Prefix { last_byte, end, .. } = self.prefixes[child as usize];
                if bytes & bit(last_byte) != 0 {
                    longer.push((child, false));
                }
                child = end;
            }
        }
        longer
    }

    /// Applies `body` any number of times, up to `most`.
    fn repeat(
        &mut self,
        body: &Expression,
        most: Option<usize>,
        mut positions: Vec<Position>,
    ) -> Result<Vec<Position>, Failure> {
        if most == Some(1) {
            positions.extend(self.advance(body, positions.clone())?);
            return Ok(distinct(positions));
        }
        let mut seen: FxHashSet<_> = positions.iter().copied().collect();
        let mut newest = positions.clone();
        for _ in 0..most.unwrap_or(usize::MAX) {
            newest = self.advance(body, newest)?;
            newest.retain(|&position| seen.insert(position));
            if newest.is_empty() {
                break;
            }
            positions.extend(&newest);
        }
        Ok(positions)
    }
}

fn distinct(mut positions: Vec<Position>) -> Vec<Position> {
    positions.sort_unstable();
    positions.dedup();
    positions
}

struct Parser<'a> {
    rest: &'a [u8],
    depth: usize,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn at_repetition(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn branches(&mut self) -> Result<Vec<Vec<Expression>>, Failure> {
        let mut branches = Vec::new();
        loop {
            let mut branch = Vec::new();
            while self.rest.first().is_some_and(|&it| it != b'|' && (it != b')' || self.depth == 0))
            {
                branch.push(self.repeated()?);
            }
            if branch.is_empty() {
                return Err(Failure::Malformed("an alternative is empty; write `(A)?` for `(A|)`"));
            }
            branches.push(branch);
            if !self.eat("|") {
                return Ok(branches);
            }
        }
    }

    fn repeated(&mut self) -> Result<Expression, Failure> {
        const NOTHING_TO_REPEAT: Failure = Failure::Malformed("a repetition has nothing to repeat");
        if self.at_repetition() {
            return Err(NOTHING_TO_REPEAT);
        }
        let body = self.atom()?;
        if !self.at_repetition() {
            return Ok(body);
        }
        let (least, most) = match self.next() {
            _ if matches!(body, Expression::Start) => return Err(NOTHING_TO_REPEAT),
            Some(b'*') => (0, None),
            Some(b'+') => (1, None),
            Some(b'?') => (0, Some(1)),
            _ => self.bounds().ok_or(Failure::Malformed("a count in `{}` is malformed"))?,
        };
        Ok(Expression::Repeat { body: Box::new(body), least, most })
    }

    fn bounds(&mut self) -> Option<(usize, Option<usize>)> {
        let text = self.rest.split_off(..self.rest.iter().position(|&byte| byte == b'}')?)?;
        self.next();
        let text = std::str::from_utf8(text).ok()?;
        let count = |text: &str| text.parse().ok().filter(|&count| count <= LARGEST_COUNT);
        let (least, most) = text.split_once(',').unwrap_or((text, text));
        let least = count(least)?;
        match most {
            "" => Some((least, None)),
            _ => Some((least, Some(count(most).filter(|&most| most >= least)?))),
        }
    }

    fn atom(&mut self) -> Result<Expression, Failure> {
        let unfinished = Failure::Malformed("it ends with a backslash");
        Ok(match self.next().ok_or(unfinished)? {
            b'(' if self.eat(")") => Expression::Sequence(Vec::new()),
            b'(' if self.depth == DEPTH_LIMIT => return Err(Failure::Unknown),
            b'(' => {
                self.depth += 1;
                let branches = self.branches()?;
                self.depth -= 1;
                if !self.eat(")") {
                    return Err(Failure::Malformed("a `(` is never closed"));
                }
                Expression::Choice(branches.into_iter().map(Expression::Sequence).collect())
            }
            b')' => return Err(Failure::Malformed("a `)` closes nothing")),
            b'^' => Expression::Start,
            b'$' => Expression::End,
            b'.' => Expression::Byte(u128::MAX),
            b'[' => Expression::Byte(self.bracket()?),
            b'\\' => match self.next().ok_or(unfinished)? {
                b'1'..=b'9' | b'g' => return Err(Failure::Unknown),
                byte => Expression::Byte(bit(byte)),
            },
            byte => Expression::Byte(bit(byte)),
        })
    }

    /// After a `[`.
    fn bracket(&mut self) -> Result<u128, Failure> {
        let is_negated = self.eat("^");
        let mut bytes = if self.eat("]") { bit(b']') } else { 0 };
        while !self.eat("]") {
            let (low, high, length) = match *self.rest {
                [] => return Err(Failure::Malformed("a `[` is never closed")),
                [b'[', b':', ..] => {
                    bytes |= self.named_class()?;
                    continue;
                }
                [b'[', b'.' | b'=', ..] => return Err(Failure::Unknown),
                [low, b'-', high, ..] if high != b']' => (low, high, 3),
                [byte, ..] => (byte, byte, 1),
            };
            if low > high {
                return Err(Failure::Malformed("a range in `[]` runs backwards"));
            }
            bytes = (low..=high).map(bit).fold(bytes, |all, bit| all | bit);
            self.rest = &self.rest[length..];
        }
        Ok(if is_negated { !bytes } else { bytes })
    }

    fn named_class(&mut self) -> Result<u128, Failure> {
        type Test = fn(&u8) -> bool;
        const CLASSES: [(&str, Test); 7] = [
            ("[:alnum:]", u8::is_ascii_alphanumeric),
            ("[:alpha:]", u8::is_ascii_alphabetic),
            ("[:digit:]", u8::is_ascii_digit),
            ("[:lower:]", u8::is_ascii_lowercase),
            ("[:punct:]", u8::is_ascii_punctuation),
            ("[:upper:]", u8::is_ascii_uppercase),
            ("[:xdigit:]", u8::is_ascii_hexdigit),
        ];
        let (_, test) = CLASSES.iter().find(|(name, _)| self.eat(name)).ok_or(Failure::Unknown)?;
        Ok((0..128).filter(test).map(bit).sum())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const NAMES: [&str; 10] = ["A", "AA", "AAB", "AB", "AB1", "ABA", "B", "B1A", "BAB", "BB1"];

    fn matching(pattern: &str) -> Result<Vec<&'static str>, Failure> {
        Names::new(NAMES.map(|name| (name.into(), name)).into()).matching(pattern)
    }

    #[test]
    fn only_a_written_anchor_leaves_later_alternatives_free() {
        assert_eq!(matching("AA|B1").unwrap(), ["AA", "AAB", "B1A"]);
        assert_eq!(matching("^AA|B1").unwrap(), ["AA", "AAB", "AB1", "B1A", "BB1"]);
    }

    #[test]
    fn what_posix_forbids_matches_nothing() {
        for pattern in ["A(B|)", "A**", "A(B", "AB)", "A[B", "[B-A]", "A{2,1}", "^*A", "^A\\"] {
            assert!(matches!(matching(pattern), Err(Failure::Malformed(_))), "{pattern}");
        }
        assert_eq!(matching("(A)\\1"), Err(Failure::Unknown));
    }

    fn pattern() -> impl Strategy<Value = String> {
        let atoms = vec!["A", "B", "1", ".", "[AB]", "[^A]", "[0-9]", "[[:digit:]]", "($)"];
        let repetitions = || proptest::sample::select(vec!["", "", "?", "*", "+", "{2}", "{1,2}"]);
        let atom = proptest::sample::select(atoms).prop_map(str::to_owned);
        atom.prop_recursive(4, 12, 2, move |inner| {
            prop_oneof![
                (inner.clone(), inner.clone()).prop_map(|(left, right)| left + &right),
                (inner.clone(), inner.clone())
                    .prop_map(|(left, right)| format!("({left}|{right})")),
                (inner, repetitions()).prop_map(|(body, suffix)| format!("({body}){suffix}")),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_a_library(pattern in pattern()) {
            let theirs = regex::Regex::new(&format!("^({pattern})")).unwrap();
            let expected: Vec<_> = NAMES.into_iter().filter(|name| theirs.is_match(name)).collect();
            prop_assert_eq!(matching(&pattern).unwrap(), expected);
        }
    }
}
