//! What must hold between rows before a game is built from them.

use std::collections::BTreeSet;

use super::columns::Fault;
use super::{Place, Rows};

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

    // The ground has id 0.
    let mut bodies = BTreeSet::from([0]);
    let boxes = rows.blocks.iter().map(|row| row.body).chain(rows.buildables.iter().map(|row| row.body));
    for body in boxes.chain(rows.creatures.iter().map(|row| row.body)) {
        require(bodies.insert(body.0), &|| format!("two bodies have the id {}", body.0))?;
    }
    for row in &rows.creatures {
        let is_creature = row.kind.is_character() && row.kind != bandolier::TargetKind::Player;
        require(is_creature, &|| format!("creature {} is a {}", row.body.0, row.kind))?;
    }

    // No stack has id 0.
    let mut stacks = BTreeSet::from([0]);
    for row in &rows.stacks {
        let most = if matches!(row.place, Place::Worn { .. } | Place::Mannequin { .. }) { 1 } else { u16::MAX };
        require((1..=most).contains(&row.count), &|| format!("a stack of {} holds {}", row.item.guid, row.count))?;
        if let Some(id) = row.place.id() {
            require(stacks.insert(id.0), &|| format!("two stacks have the id {}", id.0))?;
        }
    }
    Ok(())
}
