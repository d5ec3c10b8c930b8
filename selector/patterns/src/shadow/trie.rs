//! Finds, for each of some patterns, an earlier one that matches all that it matches.
//!
//! The sources go into a trie by their nodes in pre-order, each followed by its predicates, and then
//! by the pattern's `Predicates`. A search follows only the edges that are at least as general as
//! the pattern in hand, so it costs about the size of that pattern, however many there are.

use evaluate::{Name, RecordId};
use machine::ValueTypeId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::kind::Mark;
use crate::symbols::NodeRole;
use crate::{Node, NodeKind, Pattern};

/// Patterns with equal paths differ only in modes and repeated names, so a few stand for all.
const PATTERNS_PER_PATH: usize = 16;

/// Edges that one search may try. Giving up only means that a warning is missed.
const SEARCH_STEPS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Token {
    /// Any value of the type.
    Any(Option<ValueTypeId>),
    Constant(Option<ValueTypeId>),
    Opcode(Name, u16, Option<ValueTypeId>),
    Exact(NodeKind, Option<ValueTypeId>),
    Predicate(RecordId),
    /// After the last node.
    End,
}

/// A node of a source, as far as matching is concerned.
struct Item<'s> {
    node: Node<'s>,
    token: Token,
    /// The index of the item after its tree.
    end: usize,
}

struct Subject<'s> {
    pattern: Pattern<'s>,
    items: SmallVec<[Item<'s>; 16]>,
    predicates: SmallVec<[RecordId; 4]>,
}

impl<'s> Subject<'s> {
    fn new(pattern: Pattern<'s>) -> Self {
        let mut subject =
            Self { pattern, items: SmallVec::new(), predicates: pattern.predicates().into() };
        subject.predicates.sort_unstable();
        subject.predicates.dedup();
        subject.add(pattern.source());
        subject
    }

    fn add(&mut self, node: Node<'s>) {
        let value_type = node.types().first().copied();
        let token = match node.kind() {
            NodeKind::Operator(record) if let Some(info) = node.symbols().node(record) => {
                match info.role {
                    NodeRole::Constant => Token::Constant(value_type),
                    _ => Token::Opcode(info.opcode_key, node.children().len() as u16, value_type),
                }
            }
            NodeKind::ComplexOperator(record) => {
                Token::Exact(NodeKind::Complex(record), value_type)
            }
            NodeKind::ValueType(_) if node.name().is_some() => Token::Any(value_type),
            NodeKind::RegisterClass(_)
            | NodeKind::Register(_)
            | NodeKind::Any(_)
            | NodeKind::Unset => Token::Any(value_type),
            kind => Token::Exact(kind, value_type),
        };
        let position = self.items.len();
        self.items.push(Item { node, token, end: 0 });
        if !matches!(node.kind(), NodeKind::ComplexOperator(_)) {
            node.children().for_each(|child| self.add(child));
        }
        self.items[position].end = self.items.len();
    }

    fn path(&self) -> impl Iterator<Item = Token> {
        let nodes = self
            .items
            .iter()
            .flat_map(|item| std::iter::once(item.token).chain(predicates(item.node)));
        nodes.chain([Token::End]).chain(self.predicates.iter().copied().map(Token::Predicate))
    }
}

/// Whether no contest can tell the two apart.
pub(super) fn are_alike(own: Pattern, other: Pattern) -> bool {
    let [own, other] = [own, other].map(Subject::new);
    let modes = |it: &Subject| (it.pattern.mode, it.pattern.form.modes);
    let agree = |(own, other): (&Item, &Item)| {
        (own.end, own.node.name(), own.node.types())
            == (other.end, other.node.name(), other.node.types())
    };
    modes(&own) == modes(&other)
        && own.path().eq(other.path())
        && own.items.iter().zip(&other.items).all(agree)
}

fn predicates(node: Node) -> impl Iterator<Item = Token> + Clone {
    node.marks().iter().filter_map(|mark| match *mark {
        Mark::Predicate { fragment, .. } => Some(Token::Predicate(fragment)),
        _ => None,
    })
}

type State = u32;

#[derive(Default)]
struct Trie {
    edges: FxHashMap<(State, Token), State>,
    /// The positions of the patterns whose path ends in a state.
    ends: FxHashMap<State, SmallVec<[u32; 2]>>,
}

/// The search for one pattern.
struct Search<'a, 's> {
    trie: &'a Trie,
    earlier: &'a [Pattern<'s>],
    subject: &'a Subject<'s>,
    steps_left: usize,
    winner: Option<u32>,
}

/// For each of `patterns`, which are in rank order, the position of the first that always beats it.
pub(super) fn winners(patterns: &[Pattern]) -> Box<[Option<u32>]> {
    let mut trie = Trie::default();
    trie.edges.reserve(4 * patterns.len());
    trie.ends.reserve(patterns.len());
    let judge = |(position, &pattern)| {
        let subject = Subject::new(pattern);
        let mut search = Search {
            trie: &trie,
            earlier: patterns,
            subject: &subject,
            steps_left: SEARCH_STEPS,
            winner: None,
        };
        search.node(0, 0);
        let winner = search.winner;
        // What a beaten pattern would beat, its winner beats too.
        if winner.is_none() {
            trie.insert(&subject, position as u32);
        }
        winner
    };
    patterns.iter().enumerate().map(judge).collect()
}

impl Trie {
    fn insert(&mut self, subject: &Subject, position: u32) {
        let end = subject.path().fold(0, |state, token| {
            let fresh = self.edges.len() as State + 1;
            *self.edges.entry((state, token)).or_insert(fresh)
        });
        let ends = self.ends.entry(end).or_default();
        if ends.len() < PATTERNS_PER_PATH {
            ends.push(position);
        }
    }
}

impl Search<'_, '_> {
    fn follow(&mut self, state: State, token: Token) -> Option<State> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        self.trie.edges.get(&(state, token)).copied()
    }

    /// Goes on from `state` with the item at `index`.
    fn node(&mut self, state: State, index: usize) {
        let mut pending: SmallVec<[(State, usize); 16]> = SmallVec::from_slice(&[(state, index)]);
        while let Some((state, index)) = pending.pop() {
            let Some(item) = self.subject.items.get(index) else {
                self.finish(state);
                continue;
            };
            let value_type = item.node.types().first().copied();
            let is_literal = matches!(item.node.kind(), NodeKind::Integer(_));
            let options = [
                Some((item.token, index + 1)),
                Some((Token::Any(value_type), item.end)).filter(|&(token, _)| token != item.token),
                Some((Token::Constant(value_type), item.end)).filter(|_| is_literal),
            ];
            for (token, next) in options.into_iter().flatten() {
                if let Some(state) = self.follow(state, token) {
                    pending.extend(
                        self.with_any_of(state, predicates(item.node))
                            .into_iter()
                            .map(|state| (state, next)),
                    );
                }
            }
        }
    }

    /// The states that some of `tokens`, in their order, lead to from `state`.
    fn with_any_of(
        &mut self,
        state: State,
        tokens: impl Iterator<Item = Token>,
    ) -> SmallVec<[State; 4]> {
        let mut states = SmallVec::from_slice(&[state]);
        for token in tokens {
            for index in 0..states.len() {
                states.extend(self.follow(states[index], token));
            }
        }
        states
    }

    fn finish(&mut self, state: State) {
        let Some(state) = self.follow(state, Token::End) else { return };
        for state in
            self.with_any_of(state, self.subject.predicates.iter().copied().map(Token::Predicate))
        {
            let mut rivals = self.trie.ends.get(&state).into_iter().flatten().copied();
            let beating = rivals.find(|&rival| covers(self.earlier[rival as usize], self.subject));
            self.winner = self.winner.into_iter().chain(beating).min();
        }
    }
}

/// What the trie leaves open: whether `rival` is tried in all modes of `subject`, has the same types
/// for later results, and repeats a name only where `subject` does.
fn covers(rival: Pattern, subject: &Subject) -> bool {
    let own = subject.pattern;
    let is_tried = !rival.form.is_split()
        || own.form.is_split()
            && rival.mode == own.mode
            && (own.mode.index() > 0 || rival.form.modes & !own.form.modes == 0);
    if !is_tried {
        return false;
    }
    let mut ties: SmallVec<[(Name, Option<Name>); 8]> = SmallVec::new();
    let mut index = 0;
    Subject::new(rival).items.iter().all(|general| {
        let item = &subject.items[index];
        let is_exact = general.token == item.token;
        index = if is_exact { index + 1 } else { item.end };
        let is_tied =
            general.node.name().is_none_or(|name| match ties.iter().find(|tie| tie.0 == name) {
                Some(&(_, first)) => first.is_some() && first == item.node.name(),
                None => {
                    ties.push((name, item.node.name()));
                    true
                }
            });
        is_tied && item.node.types().starts_with(general.node.types())
    })
}
