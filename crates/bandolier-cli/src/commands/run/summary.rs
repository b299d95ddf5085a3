//! How a run ended, in a few lines for a person.

use std::collections::BTreeMap;
use std::io::{self, Write};

use bandolier::{Placed, Player, Stack};

use super::Frame;
use super::ending::{Ending, clouds};
use crate::story::labels::Labels;
use crate::story::sentence::{amount, point};
use crate::{output, table};

/// A longer list is cut. The JSON has all of it.
const MOST_LISTED: usize = 12;
/// Metres that a thing has gone before that is worth saying.
const MOVED: f32 = 0.5;

pub(super) fn write(
    last: &Frame<'_>,
    ending: &Ending,
    folded: usize,
    labels: &Labels,
    out: &mut impl Write,
) -> io::Result<()> {
    let engine = &last.game.engine;
    let (mut gone, mut damaged, mut unharmed) = (Vec::new(), Vec::new(), Vec::new());
    let (mut moved, mut chests) = (Vec::new(), Vec::new());
    for thing in ending.things(last) {
        let stored = engine.placed(thing.body).into_iter().flat_map(Placed::stored);
        chests.push((format!("in {}", thing.name), stacks(stored.map(|it| &it.stack), labels)));
        if thing.health > 0 && thing.at.distance(thing.first_seen) > MOVED {
            moved.push(format!("{} to {}", thing.name, point(thing.at)));
        }
        match thing.health {
            0 => gone.push(thing.name.to_owned()),
            left if left < thing.first_health => {
                damaged.push(format!("{} ({left} of {})", thing.name, thing.first_health))
            }
            _ => unharmed.push(thing.name.to_owned()),
        }
    }
    let projectiles = engine.projectiles().map(|projectile| (labels.item(projectile.item), 1));
    let others = [
        ("gone", list(gone)),
        ("damaged", list(damaged)),
        ("unharmed", list(unharmed)),
        ("moved", list(moved)),
        ("on the ground", stacks(engine.ground().map(|ground| &ground.stack), labels)),
        ("still live", totals(projectiles)),
        (
            "smoke",
            list(clouds(last.game).iter().map(|&(at, radius)| format!("{radius} m around {}", point(at))).collect()),
        ),
        ("fire", list(engine.fires().map(|it| format!("{} m around {}", it.radius, point(it.at))).collect())),
    ];
    let players = engine.players().flat_map(|player| player_rows(player, last, labels));
    chests.retain(|(_, list)| !list.is_empty());
    let others = others.into_iter().filter(|(_, list)| !list.is_empty()).map(|(what, list)| (what.to_owned(), list));
    let others = others.chain(chests.into_iter().take(MOST_LISTED)).map(<[_; 2]>::from);
    let rows: Vec<_> = players.chain(others).map(|[what, text]| [String::new(), what, text]).collect();

    writeln!(out, "\nAfter {} s:", last.tick.seconds())?;
    table::write(&rows, table::NO_NUMBERS, out)?;
    if folded > 0 {
        writeln!(out, "\n--verbose shows {}.", output::count(folded, "more event"))?;
    }
    Ok(())
}

fn player_rows(player: &Player, last: &Frame<'_>, labels: &Labels) -> Vec<[String; 2]> {
    let state = last.game.character(player.id()).map_or(String::new(), |character| match character.health {
        0 => format!("dead at {}", point(character.motion.position)),
        health => format!("{health} health at {}", point(character.motion.position)),
    });
    let offline = if player.body().is_some() { "" } else { ", offline" };
    let wears = list(player.outfit().iter().map(|(_, garment)| labels.item(garment.item.id).to_owned()).collect());
    let carries = stacks(player.inventory().iter().map(|carried| &carried.stack), labels);
    let belongings = [("wears", wears), ("carries", carries)].into_iter().filter(|(_, list)| !list.is_empty());
    let belongings = belongings.map(|(verb, list)| [String::new(), format!("{verb} {list}")]);
    [[labels.player(player.id()).to_owned(), state + offline]].into_iter().chain(belongings).collect()
}

fn stacks<'a>(stacks: impl Iterator<Item = &'a Stack>, labels: &Labels) -> String {
    totals(
        stacks.flat_map(|stack| stack.item.tally(stack.count.into())).map(|(item, count)| (labels.item(item), count)),
    )
}

fn totals<'a>(counts: impl Iterator<Item = (&'a str, u32)>) -> String {
    let mut totals = BTreeMap::<_, u32>::new();
    for (item, count) in counts {
        let total = totals.entry(item).or_default();
        *total = total.saturating_add(count);
    }
    list(totals.into_iter().map(|(item, count)| amount(item, count)).collect())
}

fn list(entries: Vec<String>) -> String {
    match entries.split_at_checked(MOST_LISTED) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => entries.join(", "),
    }
}
