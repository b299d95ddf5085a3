//! A client that plays by itself: it fights zombies, binds its wounds, gathers what lies about, and says hello.

use bandolier::{Command, EYE_HEIGHT, Phase, Vec3};
use bandolier_net::{Client, ClientTransport, Login, Session};

use crate::valley::{Form, heading};
use crate::{Say, Valley, protocol, rounds, useables};

/// Metres within which it throws or shoots.
const FIGHTING_RANGE: f32 = 12.0;
/// The health below which it uses a medkit.
const WOUNDED: u32 = 70;
/// Metres within which it picks things up.
const REACH: f32 = 1.5;

/// One player, over any transport.
#[derive(Debug)]
pub struct Bot<T> {
    /// Its end of the netcode.
    pub client: Client<Valley>,
    transport: T,
}

impl<T: ClientTransport<Valley>> Bot<T> {
    /// Logs in under a name.
    pub fn new(name: &str, transport: T) -> Self {
        Self { client: Client::new(Login::new(name).with_protocol(protocol()).with_useables(useables())), transport }
    }

    /// Plays one tick.
    pub fn tick(&mut self) {
        self.transport.receive(&mut self.client);
        if let Some(session) = self.client.session_mut() {
            if session.stats().frames == 0 {
                _ = session.request(&Say("Hello!".to_owned()));
            }
            if session.player().is_alive() {
                gather(session);
                fight(session);
            } else {
                session.respawn();
            }
        }
        self.transport.tick(&mut self.client);
    }
}

/// Teeth come first.
fn gather(session: &mut Session<Valley>) {
    let (feet, tooth) = (session.position(), session.catalog().find("Tooth").ok());
    let stacks = session.ground().map(|it| (Some(it.stack.item.id) != tooth, it.at - feet, it.stack.id));
    let best = stacks.min_by(|a, b| a.0.cmp(&b.0).then(a.1.length().total_cmp(&b.1.length())));
    let Some((_, offset, stack)) = best else { return session.steer(heading(-feet)) };
    session.steer(heading(offset));
    if offset.length() < REACH && session.stats().frames.is_multiple_of(5) {
        session.submit(Command::PickUp(stack));
    }
}

/// It tends its wounds first, then shoots for as long as it has bullets, and then throws.
fn fight(session: &mut Session<Valley>) {
    let eye = session.position() + Vec3::Y * EYE_HEIGHT;
    let zombies = session.world().bodies.values().filter(|body| body.shape == Form::Zombie);
    let nearest =
        zombies.map(|zombie| zombie.position + Vec3::Y - eye).min_by(|a, b| a.length().total_cmp(&b.length()));
    let Some(offset) = nearest.filter(|offset| offset.length() < FIGHTING_RANGE) else { return };
    session.submit(Command::Aim(offset));
    if session.hand().is_some_and(|hand| hand.phase() != Phase::Idle) {
        return;
    }

    let carried = |name| Some(&session.player().inventory().find(session.catalog().find(name).ok()?)?.stack.item);
    let own = session.player().body().and_then(|body| session.world().bodies.get(&body));
    let medkit = carried("Medkit").filter(|_| own.is_some_and(|body| body.health < WOUNDED));
    let pistol = carried("Pistol").filter(|pistol| rounds(pistol) > 0 || carried("Bullet").is_some());
    let Some(wanted) = medkit.or(pistol).or(carried("Impact_Grenade")).map(|item| item.id) else { return };
    let command = match session.held_item().filter(|held| held.id == wanted) {
        None => Command::Equip(wanted.into()),
        Some(held) if pistol.is_some_and(|pistol| pistol.id == held.id) && rounds(held) == 0 => Command::Secondary,
        Some(_) => Command::Primary,
    };
    session.submit(command);
}
