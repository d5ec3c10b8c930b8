//! The `World` as an input, whole or by shard.
//!
//! A shard is the set of records, classes and lists that one run of a query has read. It stands in
//! salsa as one input, which [`Database::set_world`] sets if an edit reaches any of them. So a
//! query depends on exactly what it read, at the price of one edge.

use evaluate::{Reads, World};
use rustc_hash::FxHashMap;
use salsa::Setter;

use crate::Database;
use crate::database::lock;

#[salsa::input(singleton)]
pub(crate) struct WorldInput {
    #[returns(ref)]
    world: Option<World>,
}

#[salsa::input]
struct ShardInput {
    /// Only the time at which it was set matters.
    #[returns(copy)]
    touched: (),
}

#[derive(Default)]
pub(crate) struct Shards {
    by_reads: FxHashMap<Reads, ShardInput>,
    /// Salsa never frees an input, so those that an edit has reached are used again.
    spare: Vec<ShardInput>,
}

const NO_WORLD: &str = "the root is evaluated before anything reads its records";

impl Database {
    /// The latest evaluation, which may be behind the text. A query that calls this runs again
    /// after every edit, so use [`Self::read`] unless the result holds positions.
    ///
    /// # Panics
    /// Unless [`Self::has_world`].
    pub fn world(&self) -> &World {
        WorldInput::get(self).world(self).as_ref().expect(NO_WORLD)
    }

    /// Whether any evaluation has ended.
    pub fn has_world(&self) -> bool {
        self.world.is_some()
    }

    /// Lets `read` see the world, and makes the running query depend on what it asks of it.
    pub fn read<T>(&self, read: impl FnOnce(&World) -> T) -> T {
        let (value, reads) = self.world.as_ref().expect(NO_WORLD).logged(read);
        let mut shards = lock(&self.shards);
        let Shards { by_reads, spare } = &mut *shards;
        let new = || spare.pop().unwrap_or_else(|| ShardInput::new(self, ()));
        by_reads.entry(reads).or_insert_with(new).touched(self);
        value
    }

    /// Returns whether anything that was computed from the last world may still hold.
    pub fn set_world(&mut self, world: World) -> bool {
        self.stop_readers();
        let older = self.world.take();
        let changes = older.as_ref().and_then(|older| world.changes_since(older));
        let is_reached = |reads: &Reads| changes.as_ref().is_none_or(|it| it.reach(reads));
        let mut shards = lock(&self.shards);
        let Shards { by_reads, spare } = &mut *shards;
        spare.extend(by_reads.extract_if(|reads, _| is_reached(reads)).map(|(_, input)| input));
        // Also those that were spare before: whoever takes one must seem as new as this world.
        let touched = spare.clone();
        drop(shards);
        for input in touched {
            input.set_touched(self).to(());
        }

        let is_update = changes.is_some();
        let world = Some(world.cancelled_by(self.interruption.clone()));
        self.world = world.clone();
        WorldInput::get(self).set_world(self).to(world);
        is_update
    }
}
