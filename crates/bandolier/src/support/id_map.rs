//! A hash map for keys that are counted up, such as ids.
//!
//! Its hasher suits the layout that the standard table has today: the low bits of a hash pick the bucket, and the top
//! seven tell keys apart. Only speed rests on that, and never a result. In the raid benchmark's scene of 10,000 players,
//! the simulation is measurably slower on a plain `FxHashMap`, so compare there before replacing it.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use rustc_hash::FxBuildHasher;

/// Keeps runs of 16 keys side by side. Bodies that were made together are used together, and then share cache lines.
pub type IdMap<K, V> = HashMap<K, V, BuildHasherDefault<IdHasher>>;

const RUN: u64 = 16;
/// The table tells the keys of one run apart by the highest seven bits of their hashes.
const TAG_SHIFT: u32 = 57;

#[derive(Clone, Copy, Debug, Default)]
pub struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = FxBuildHasher.hash_one((self.0, bytes));
    }

    #[inline]
    fn write_u32(&mut self, id: u32) {
        self.write_u64(id.into());
    }

    #[inline]
    fn write_u64(&mut self, id: u64) {
        self.0 = self.0.rotate_left(32) ^ id;
    }

    #[inline]
    fn finish(&self) -> u64 {
        let place = self.0 % RUN;
        FxBuildHasher.hash_one(self.0 / RUN).wrapping_add(place | place << TAG_SHIFT)
    }
}
