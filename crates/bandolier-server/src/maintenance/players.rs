//! The tasks that concern particular players.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use bandolier::items::Guid;
use bandolier::{Account, PlayerId};

use super::MaintenanceError;
use crate::rows::{Place, PlayerRow, Snapshot, StackRow};
use crate::service::{LastSeen, Standing};
use crate::{Records, clock};

type Lines = Result<Vec<String>, MaintenanceError>;

pub(super) fn restore(world: &mut Snapshot, player: &str, backup: &Snapshot) -> Lines {
    // Someone who was pruned is known only to the backup, and their empty seat is still there.
    let (seat, then) = match world.find_player(player) {
        Ok(seat) => {
            let account = world.rows.players[seat.0 as usize].account;
            (seat, backup.rows.players.iter().find(|row| row.account == account))
        }
        Err(unknown) => {
            let seat = backup.find_player(player).ok().filter(|&seat| is_pruned(world, seat)).ok_or(unknown)?;
            let then = &backup.rows.players[seat.0 as usize];
            (seat, world.rows.players.iter().all(|row| row.account != then.account).then_some(then))
        }
    };
    let absent = || MaintenanceError::Impossible(format!("{} has no account in that backup", world.label(seat)));
    let then = then.ok_or_else(absent)?;

    let lost: Vec<_> = world.rows.stacks.extract_if(.., |row| row.place.player() == Some(seat)).collect();
    let regained = backup.rows.stacks.iter().filter(|row| row.place.player() == Some(then.seat));
    let regained: Vec<_> = regained.map(|row| StackRow { place: moved_to(row.place, seat), ..row.clone() }).collect();
    let (gains, losses) = (surplus(&regained, &lost), surplus(&lost, &regained));
    world.rows.players[seat.0 as usize] = PlayerRow { seat, ..then.clone() };
    world.rows.stacks.extend(regained);
    let risk = if gains.is_empty() { "" } else { " Whatever of that is now elsewhere in the world is duplicated." };
    Ok(vec![
        format!(
            "{} goes back to tick {}. The game's own records stay as they are.",
            world.label(seat),
            backup.rows.clock.tick
        ),
        format!("They gain {}.{risk}", backup.list_items(gains)),
        format!("They lose {}.", world.list_items(losses)),
    ])
}

pub(super) fn remove_buildables(world: &mut Snapshot, player: &str) -> Lines {
    let owner = world.find_player(player)?;
    let removed: Vec<_> = world.rows.buildables.extract_if(.., |row| row.owner == Some(owner)).collect();
    let items = world.list_items(removed.iter().map(|row| (row.item.guid, 1)));
    Ok(vec![format!("Of what {} placed, this goes: {items}.", world.label(owner))])
}

pub(super) fn prune(world: &mut Snapshot, unseen_for: Duration) -> Vec<String> {
    let mut records = Records::from_rows(std::mem::take(&mut world.records));
    let now = clock::seconds(SystemTime::now());
    let (mut pruned, mut lines) = (BTreeSet::new(), Vec::new());
    for row in world.rows.players.iter().filter(|row| !row.name.is_empty()) {
        let Some(LastSeen(seen)) = records.get(&row.seat) else {
            // Their time counts from now: it may be that the world is older than its keeping of times.
            _ = records.put(&row.seat, &LastSeen(now));
            continue;
        };
        let is_admin = records.get(&row.account).is_some_and(|standing: Standing| standing.is_admin);
        if now.saturating_sub(seen) >= unseen_for.as_secs() && !is_admin {
            let seen = humantime::format_rfc3339_seconds(clock::time(Duration::from_secs(seen)));
            lines.push(format!("{} was last seen at {seen}.", world.label(row.seat)));
            records.remove::<LastSeen>(&row.seat);
            pruned.insert(row.seat);
        }
    }
    world.records = records.rows();
    // Seats are numbered without gaps, and a game's records may name them. So each stays, for an account that has no key.
    for &seat in &pruned {
        let account = Account::named(&format!("pruned seat {}", seat.0));
        world.rows.players[seat.0 as usize] =
            PlayerRow { seat, account, name: String::new(), body: None, profile: None };
    }
    let is_theirs = |row: &mut StackRow| row.place.player().is_some_and(|player| pruned.contains(&player));
    let lost: Vec<_> = world.rows.stacks.extract_if(.., is_theirs).collect();
    lines.push(format!(
        "{} of {} seats are emptied, which destroys {}.",
        pruned.len(),
        world.rows.players.len(),
        world.list_items(lost.iter().flat_map(StackRow::tally))
    ));
    lines
}

fn is_pruned(world: &Snapshot, seat: PlayerId) -> bool {
    world.rows.players.get(seat.0 as usize).is_some_and(|row| row.name.is_empty())
}

/// A stack with no id gets a new one, so it can't clash with what it has become since.
pub(crate) fn moved_to(place: Place, player: PlayerId) -> Place {
    match place {
        Place::Carried { cell, .. } => Place::Carried { id: None, player, cell },
        Place::Worn { slot, .. } => Place::Worn { player, slot },
        other => other,
    }
}

/// How many more of each item `these` have than `those`.
fn surplus(these: &[StackRow], those: &[StackRow]) -> BTreeMap<Guid, u64> {
    let mut counts = BTreeMap::new();
    for (item, more) in these.iter().flat_map(StackRow::tally) {
        *counts.entry(item).or_insert(0) += more;
    }
    for (item, less) in those.iter().flat_map(StackRow::tally) {
        counts.entry(item).and_modify(|count: &mut u64| *count = count.saturating_sub(less));
    }
    counts
}
