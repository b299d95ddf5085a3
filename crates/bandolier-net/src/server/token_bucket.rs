//! A rate limit that is counted in ticks. The usual libraries read a clock, which the server doesn't have.

#[derive(Debug)]
pub(super) struct TokenBucket {
    tokens: u32,
    capacity: u32,
    per_tick: u32,
}

impl TokenBucket {
    pub(super) fn full(capacity: u32, per_tick: u32) -> Self {
        Self { tokens: capacity, capacity, per_tick }
    }

    /// Adds one tick's tokens.
    pub(super) fn refill(&mut self) {
        self.tokens = self.tokens.saturating_add(self.per_tick).min(self.capacity);
    }

    /// Takes `cost` tokens if there are that many, and returns whether there were.
    pub(super) fn try_take(&mut self, cost: u32) -> bool {
        let Some(left) = self.tokens.checked_sub(cost) else { return false };
        self.tokens = left;
        true
    }
}
