//! What must hold between rows before a game is built from them.

use std::collections::BTreeSet;

use super::columns::Fault;
use super::{Place, Rows};

/// The most stacks on a page, and so in a bag.
const MAX_PACKED: usize = 200;

pub(crate) fn check(rows: &Rows) -> Result<(), Fault> {
    let require = |holds: bool, fault: &dyn Fn() -> String| if holds { Ok(()) } else { Err(Fault(fault())) };

    let mut accounts = BTreeSet::new();
    for (seat, player) in rows.players.iter().enumerate() {
        require(player.seat.0 as usize == seat, &|| format!("the player in seat {seat} is missing"))?;
        require(accounts.insert(player.account), &|| format!("the account {} has two seats", player.account))?;
    }
    // An owner or a thrower needs no seat: the rules allow that, and whatever they allow has to open again.
    for player in rows.stacks.iter().filter_map(|row| row.place.player()) {
        let is_seated = (player.0 as usize) < rows.players.len();
        require(is_seated, &|| format!("something belongs to the player in seat {}, who is missing", player.0))?;
    }

    for row in &rows.stacks {
        let most = if matches!(row.place, Place::Worn { .. } | Place::Mannequin { .. }) { 1 } else { u16::MAX };
        let most = if row.packed().is_empty() { most } else { 1 };
        require((1..=most).contains(&row.count), &|| format!("a stack of {} holds {}", row.item.guid, row.count))?;
        let room = if matches!(row.place, Place::Worn { .. }) { 0 } else { MAX_PACKED };
        let is_possible = row.packed().len() <= room && row.tally().all(|(_, count)| count > 0);
        require(is_possible, &|| format!("a bag of {} has contents that it can't have", row.item.guid))?;
    }
    Ok(())
}
