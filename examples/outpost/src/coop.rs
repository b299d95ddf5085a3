//! The server's own code: experience, chat and who may join. A replay needs none of it.

use bandolier::{Edit, Event, Hooks, PlayerId};
use bandolier_net::{Admission, Authority, Protocol, To};
use bandolier_server::{GameMode, Record, Service};
use serde::{Deserialize, Serialize};

use crate::Outpost;
use crate::saving::Input;

/// What a player gets for picking up a tooth, which is then taken from them.
pub const EXPERIENCE_FOR_A_TOOTH: u32 = 10;
/// Each level heals.
const EXPERIENCE_FOR_A_LEVEL: u32 = 50;
/// The name under which the server speaks.
const HERALD: &str = "Outpost";

/// A player's experience: saved with the world, and shown to them alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Experience(pub u32);

impl Record for Experience {
    const KIND: &str = "experience";
    type Key = PlayerId;
}

/// A player's line of chat.
#[derive(Debug, Serialize, Deserialize)]
pub struct Say(pub String);

/// A line for everyone to read.
#[derive(Debug, Serialize, Deserialize)]
pub struct Said {
    /// Who said it.
    pub name: String,
    /// What they typed, which may be anything.
    pub text: String,
}

/// The game's messages. Server and clients must list the same.
pub fn protocol() -> Protocol {
    Protocol::new("outpost").request::<Say>().notice::<Said>().state::<Experience>()
}

/// The one game mode. It needs `manual_admission`, and keeps all its state in the world's records.
#[derive(Debug)]
pub struct Coop;

impl Hooks for Coop {}

impl GameMode<Outpost> for Coop {
    fn turn(&mut self, service: &mut Service<Outpost>) {
        for login in service.server().pending_logins() {
            let is_impostor = login.login.name.trim().eq_ignore_ascii_case(HERALD);
            let answer =
                if is_impostor { Admission::Refuse("that name is taken".to_owned()) } else { Admission::Accept };
            service.server_mut().answer(login.connection, answer);
        }
        for (player, Say(text)) in service.server().mailbox().requests() {
            announce(service, service.game().name(player).to_owned(), text);
        }
        let tooth = service.game().item("Tooth");
        for event in service.game().engine().events().to_vec() {
            match event {
                Event::Joined { player, .. } => reward(service, player, 0),
                Event::PickedUp { player, item, count, .. } if Some(item) == tooth => {
                    // This can fail, if they died in the same tick.
                    let is_handed_in = service.edit(Edit::Take { player, which: item.into(), count }).is_ok();
                    if is_handed_in {
                        reward(service, player, count * EXPERIENCE_FOR_A_TOOTH);
                    }
                }
                _ => {}
            }
        }
    }
}

fn reward(service: &mut Service<Outpost>, player: PlayerId, points: u32) {
    let Ok(total) = service.records().update(&player, |total: &mut Experience| total.0 += points) else { return };
    _ = service.server_mut().mailbox_mut().set_state(player, &total);
    let level = total.0 / EXPERIENCE_FOR_A_LEVEL;
    if level > (total.0 - points) / EXPERIENCE_FOR_A_LEVEL {
        _ = service.apply(Input::Heal(player));
        announce(service, HERALD.to_owned(), format!("{} has reached level {level}", service.game().name(player)));
    }
}

fn announce(service: &mut Service<Outpost>, name: String, text: String) {
    // A request is far smaller than the largest notice, so this can't fail.
    _ = service.server_mut().mailbox_mut().notify(To::All, &Said { name, text });
}
