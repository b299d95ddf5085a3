//! Local players joining and leaving, and what they ask for on its way to the simulation.

use bandolier::{Command, Event, PlayerId, Refusal};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::{
    Aim, Body, EntityMap, Give, GroundItem, Happened, Intent, LocalPlayer, Player, Request, Simulation, ToRules,
    Viewpoint, Walk,
};

/// Runs before each frame's ticks and between them. Cached systems share one place in the messages between the two.
pub(crate) fn send(ecs: &mut World) -> Result {
    ecs.run_system_cached(join)?;
    ecs.run_system_cached(send_controls)?;
    ecs.run_system_cached(send_requests)?;
    Ok(())
}

fn join(
    mut commands: Commands,
    mut simulation: ResMut<Simulation>,
    mut map: ResMut<EntityMap>,
    waiting: Query<(Entity, &LocalPlayer), Without<Player>>,
    local: Query<(), With<LocalPlayer>>,
) {
    for (entity, player) in &waiting {
        let seated = simulation.engine().player_of_account(player.account).and_then(|id| map.player(id));
        let taken = seated.is_some_and(|other| local.contains(other));
        let Some(id) = (!taken).then(|| simulation.source.join(entity, player, &mut commands)).flatten() else {
            warn_once!("{} can't join: another `LocalPlayer` has their seat", player.name);
            continue;
        };
        map.players.insert(id, entity);
        commands.entity(entity).insert(Player(id));
    }
}

pub(crate) fn leave(
    removed: On<Remove, LocalPlayer>,
    players: Query<&Player>,
    simulation: Option<ResMut<Simulation>>,
    mut map: ResMut<EntityMap>,
) {
    if let (Some(mut simulation), Ok(&Player(id))) = (simulation, players.get(removed.entity)) {
        simulation.source.leave(id);
        map.players.remove(&id);
        map.bodies.retain(|_, &mut entity| entity != removed.entity);
    }
}

/// Sent every frame, changed or not, because a respawn resets what the simulation remembers.
fn send_controls(mut simulation: ResMut<Simulation>, players: Query<(&Player, &Aim, &Walk), With<LocalPlayer>>) {
    for (&Player(id), aim, &walk) in &players {
        simulation.source.submit(id, Command::Aim(aim.as_vec3().to_rules()));
        simulation.source.walk(id, walk);
    }
}

#[derive(SystemParam)]
struct Ids<'w, 's> {
    players: Query<'w, 's, (&'static Player, Option<&'static Viewpoint>), With<LocalPlayer>>,
    bodies: Query<'w, 's, &'static Body>,
    ground: Query<'w, 's, &'static GroundItem>,
}

impl Ids<'_, '_> {
    fn seat(&self, entity: Entity) -> Option<PlayerId> {
        let seat = self.players.get(entity).ok().map(|(player, _)| player.0);
        if seat.is_none() {
            warn_once!("a request for {entity} was dropped: it is not a `LocalPlayer` in the game");
        }
        seat
    }

    /// `None` for what is not a command of the rules.
    fn command(&self, request: &Request) -> Result<Option<Command>, Refusal> {
        let body = |entity| self.bodies.get(entity).map(|body| body.0).or(Err(Refusal::Gone));
        // The charge that is shown as the target is the one to toggle, whatever a server makes of the aim.
        let toggle = || self.players.get(request.player).ok()?.1?.sight.toggle();
        Ok(Some(match request.intent {
            Intent::Equip(which) => Command::Equip(which),
            Intent::PutAway => Command::PutAway,
            Intent::Primary => Command::Primary,
            Intent::Secondary => toggle().unwrap_or(Command::Secondary),
            Intent::Select(charge) => Command::Select(body(charge)?),
            Intent::Deselect(charge) => Command::Deselect(body(charge)?),
            Intent::TakeOff(slot) => Command::TakeOff(slot),
            Intent::Move(which, cell) => Command::Move(which, cell),
            Intent::Drop(which) => Command::Drop(which),
            Intent::PickUp(stack) => Command::PickUp(self.ground.get(stack).or(Err(Refusal::Gone))?.id),
            Intent::Salvage(buildable) => Command::Salvage(body(buildable)?),
            Intent::Mannequin(mannequin, action) => Command::Mannequin(body(mannequin)?, action),
            Intent::Respawn => return Ok(None),
        }))
    }
}

fn send_requests(
    mut commands: Commands,
    mut simulation: ResMut<Simulation>,
    (mut gifts, mut requests): (MessageReader<Give>, MessageReader<Request>),
    mut happened: MessageWriter<Happened>,
    map: Res<EntityMap>,
    ids: Ids,
) {
    let mut refuse = |player, reason| _ = happened.write(Happened::new(Event::refused(player, reason), &map));
    for gift in gifts.read() {
        let Some(id) = ids.seat(gift.player) else { continue };
        if let Err(reason) = simulation.source.give(id, gift.item.clone(), gift.count) {
            refuse(id, reason);
        }
    }
    for request in requests.read() {
        let Some(id) = ids.seat(request.player) else { continue };
        match ids.command(request) {
            Ok(Some(command)) => simulation.source.submit(id, command),
            Ok(None) => simulation.source.respawn(id, &mut commands),
            Err(reason) => refuse(id, reason),
        }
    }
}
