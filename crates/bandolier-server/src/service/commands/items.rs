//! Commands about one player's items and body.

use std::num::NonZeroU32;

use bandolier::{Edit, Item, ItemState, PlayerId, Quality, Vec3};

use super::{Call, ConsoleCommand};
use crate::{Service, Simulation};

pub(super) fn commands<G: Simulation>() -> Vec<ConsoleCommand<G>> {
    vec![
        ConsoleCommand::new("inventory", "PLAYER", "what a player wears and carries, online or not", inventory),
        ConsoleCommand::new(
            "give",
            "PLAYER ITEM [COUNT]",
            "create items; then quality=N dye=RRGGBB proof=HEX state=HEX",
            give,
        ),
        ConsoleCommand::new("take", "PLAYER ITEM [COUNT]", "destroy carried items, by default all of them", take),
        ConsoleCommand::new("tp", "PLAYER X Y Z | OTHER", "move a player to a point, or to another player", teleport),
        ConsoleCommand::new("boost", "PLAYER [on|off]", "the Olympic boost, which throws further", boost),
    ]
}

fn inventory<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    call.mark_as_query();
    let [player] = call.arguments()[..] else { return Err(call.usage()) };
    let (id, engine) = (service.find_player(player)?, service.game.engine());
    let (player, mut text) = (engine.player(id).ok_or("there is no such player")?, service.label_with_account(id));
    let shown = |item: &Item| match item.quality {
        Quality::FULL => engine.catalog()[item.id].name.clone(),
        quality => format!("{} at {}%", engine.catalog()[item.id].name, quality.percent()),
    };
    for (slot, garment) in player.outfit().iter() {
        text += &format!("\nwears {} ({slot})", shown(&garment.item));
    }
    for carried in player.inventory().iter() {
        text += &format!("\ncarries {} × {}", carried.stack.count, shown(&carried.stack.item));
    }
    Ok(text)
}

fn give<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [player, item, ref rest @ ..] = call.arguments()[..] else { return Err(call.usage()) };
    let (player, catalog) = (service.find_player(player)?, service.game.engine().catalog().clone());
    let id = catalog.find(item).map_err(|error| error.to_string())?;
    let (count, settings) = match rest {
        [count, settings @ ..] if !count.contains('=') => (parse_count(count)?, settings),
        settings => (1, settings),
    };
    let item = describe(Item::new(id), settings)?;
    check_proof(service, player, &item)?;
    service.edit(Edit::Give { player, item, count }).map_err(|refusal| refusal.to_string())?;
    Ok(format!("gave {count} × {} to {}", catalog[id].name, service.label(player)))
}

fn take<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let (player, item, most) = match call.arguments()[..] {
        [player, item] => (player, item.to_owned(), u32::MAX),
        [player, item, count] => (player, item.to_owned(), parse_count(count)?),
        _ => return Err(call.usage()),
    };
    let (player, catalog) = (service.find_player(player)?, service.game.engine().catalog().clone());
    let id = catalog.find(&item).map_err(|error| error.to_string())?;
    let carried = |service: &Service<G>| service.game.engine().player(player).map_or(0, |it| it.inventory().count(id));
    let (before, name) = (carried(service), &catalog[id].name);
    let to_keep = before.saturating_sub(most);
    // An edit takes from one stack.
    while carried(service) > to_keep {
        let edit = Edit::Take { player, which: id.into(), count: carried(service) - to_keep };
        service.edit(edit).map_err(|refusal| refusal.to_string())?;
    }
    match before - to_keep {
        0 => Err(format!("{} carries no {name}", service.label(player))),
        taken => Ok(format!("took {taken} × {name} from {}", service.label(player))),
    }
}

fn teleport<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let body_of = |name: &str| {
        let player = service.find_player(name)?;
        let body = service.game.engine().player(player).and_then(|it| it.body());
        body.map(|body| (player, body)).ok_or_else(|| format!("{} is not online", service.label(player)))
    };
    // As `list` shows a position, it has brackets and commas.
    let number =
        |text: &str| text.trim_matches(['[', ']', ',']).parse().map_err(|_| format!("`{text}` is not a number"));
    let ((player, body), to) = match call.arguments()[..] {
        [player, x, y, z] => (body_of(player)?, Vec3::new(number(x)?, number(y)?, number(z)?)),
        [player, other] => {
            (body_of(player)?, service.game.body(body_of(other)?.1).ok_or("they have no body")?.position)
        }
        _ => return Err(call.usage()),
    };
    if !to.is_finite() {
        return Err(format!("{to} is not a point"));
    }
    let input = G::teleport(body, to).ok_or("this game has no teleports")?;
    service.apply(input).map_err(|refusal| refusal.to_string())?;
    Ok(format!("moved {} to {to:.1}", service.label(player)))
}

fn boost<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let (player, is_on) = match call.arguments()[..] {
        [player] => (player, true),
        [player, switch] => (player, super::people::parse_switch(switch)?),
        _ => return Err(call.usage()),
    };
    let player = service.find_player(player)?;
    service.edit_profile(player, |profile| profile.olympic = is_on)?;
    Ok(format!("turned the Olympic boost {} for {}", if is_on { "on" } else { "off" }, service.label(player)))
}

fn parse_count(text: &str) -> Result<u32, String> {
    text.parse().map(NonZeroU32::get).map_err(|_| format!("`{text}` is not a count"))
}

/// A proof that fails would only show when the garment was worn, and then as a plain one.
fn check_proof<G: Simulation>(service: &Service<G>, player: PlayerId, item: &Item) -> Result<(), String> {
    let engine = service.game.engine();
    let (Some(proof), Some(owner)) = (item.state.record(ItemState::SKIN_PROOF), engine.player(player)) else {
        return Ok(());
    };
    let key = engine.economy_key().ok_or("this server has no economy key to check a proof with")?;
    let verdict = key.verify_for(proof, owner.account(), engine.catalog()[item.id].skin_lookup_id);
    verdict.map(drop).map_err(|error| format!("{error}; {} has the account {}", service.label(player), owner.account()))
}

/// Applies settings such as `quality=40`. A dye and a proof go into the state, whatever their order.
fn describe(mut item: Item, settings: &[&str]) -> Result<Item, String> {
    let mut records = Vec::new();
    for setting in settings {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let bytes =
            || hex::decode(value.trim_start_matches('#')).map_err(|_| format!("`{key}` needs pairs of hex digits"));
        match key.to_lowercase().as_str() {
            "quality" => {
                let quality = value.parse::<u8>().ok().and_then(|percent| Quality::try_from(percent).ok());
                item.quality = quality.ok_or("`quality` runs from 0 to 100")?;
            }
            "state" => item.state = ItemState::from_bytes(bytes()?).map_err(|error| error.to_string())?,
            "proof" => records.push((ItemState::SKIN_PROOF, bytes()?)),
            "dye" => {
                let color: [u8; 3] = bytes()?.try_into().map_err(|_| "`dye` needs six hex digits, such as c81e1e")?;
                records.push((ItemState::DYE, color.to_vec()));
            }
            _ => return Err(format!("expected quality=, dye=, proof= or state=, not `{setting}`")),
        }
    }
    for (tag, bytes) in records {
        item.state.set_record(tag, &bytes).map_err(|error| error.to_string())?;
    }
    Ok(item)
}
