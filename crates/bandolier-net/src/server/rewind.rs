//! How far back a client's casts are taken: the server's side of lag compensation.
//!
//! A client says which moment it has on show, and each of its frames is rewound by the time since that moment. Only the
//! client knows it, and a dishonest one would name whichever moment suits each shot. So the server keeps the client's
//! usual lag, which follows what it says slowly, and grants nothing far from that. Holding frames back gains no more.
//! What remains is to pose as a player with a steadily slow link, which the rules cap at `max_rewind`.

use bandolier::{Millis, Tick};

use crate::wire::inputs::{Sequence, ViewTime};

/// Milliseconds by which one frame's lag may differ from the usual, for jitter and a lost datagram or two.
const TOLERANCE: u32 = 60;
/// Milliseconds by which the usual lag changes in one frame. An honest client's clock drifts by less than half that.
const DRIFT: u32 = 2;

#[derive(Debug, Default)]
pub(super) struct Rewind {
    view: Option<ViewTime>,
    usual: Option<u32>,
}

impl Rewind {
    pub(super) fn set_view(&mut self, view: ViewTime) {
        self.view = Some(view);
    }

    /// The rewind of a frame that is applied on the tick `now`. Call it once for each.
    pub(super) fn grant(&mut self, frame: Sequence, now: Tick, limit: Millis) -> Millis {
        let Some(view) = self.view else { return Millis(0) };
        let claimed = view.lag(frame, now).min(limit).0;
        let near = |middle: u32, most| claimed.clamp(middle.saturating_sub(most), middle.saturating_add(most));
        let usual = *self.usual.insert(self.usual.map_or(claimed, |usual| near(usual, DRIFT)));
        Millis(near(usual, TOLERANCE)).min(limit)
    }
}
