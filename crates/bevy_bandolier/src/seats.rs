//! Local players joining and leaving, and what they ask for on its way to the simulation.
//!
//! A seat is a player's place in the rules. Each [`LocalPlayer`] entity gets one, and its [`Request`]s are turned from
//! entities into the rules' ids here.

use bandolier::{Command, Event, Refusal};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::simulation::Seat;
use crate::{
    Aim, Body, EntityMap, Give, GroundItem, Happened, Intent, LocalPlayer, Player, Request, Simulation, ToRules,
    Viewpoint, Walk, mirror, simulation,
};

/// Runs before a frame's ticks and between them. The systems are cached so that both share one message cursor.
pub(crate) fn send(ecs: &mut World) -> Result {
    if simulation::is_running(ecs) {
        update(ecs)?;
    }
    Ok(ecs.run_system_cached_with(send_requests, simulation::is_running(ecs))?)
}

/// Makes the seats match the [`LocalPlayer`]s.
pub(crate) fn update(ecs: &mut World) -> Result {
    Ok(ecs.run_system_cached(leave_and_join)?)
}

fn leave_and_join(
    mut commands: Commands,
    mut simulation: ResMut<Simulation>,
    mut map: ResMut<EntityMap>,
    players: Query<(Entity, &LocalPlayer, Option<&Walk>)>,
) {
    let (source, seats) = simulation.source_and_seats();
    let stays = |entity, seat: &Seat| players.get(entity).is_ok_and(|(_, player, _)| player.account == seat.account);
    for (entity, seat) in seats.extract_if(.., |&entity, seat| !stays(entity, seat)) {
        source.leave(seat.id);
        map.players.remove(&seat.id);
        map.bodies.retain(|_, &mut known| known != entity);
        mirror::release(commands.entity(entity), &map);
    }
    // A simulation that the game removed and inserted again still has its seats, but the map was cleared.
    map.players.extend(seats.iter().map(|(&entity, seat)| (seat.id, entity)));

    for (entity, player, walk) in &players {
        if !seats.contains_key(&entity) {
            let occupant = source.seat_of(player.account).and_then(|id| map.player(id));
            if occupant.is_some_and(|other| seats.contains_key(&other)) {
                warn_once!("{} can't join: another `LocalPlayer` has their seat", player.name);
            } else if let Some(id) = source.join(entity, player, &mut commands) {
                seats.insert(entity, Seat { id, account: player.account, jumped: false });
                map.players.insert(id, entity);
            }
        }
        if let Some((seat, walk)) = seats.get_mut(&entity).zip(walk) {
            seat.jumped |= walk.jump;
        }
    }
}

impl Aim {
    fn command(self) -> Command {
        Command::Aim(self.as_vec3().to_rules())
    }
}

/// Sent before every tick, changed or not, because a respawn resets what the simulation remembers.
pub(crate) fn send_controls(ecs: &mut World) {
    let seats = &mut ecs.resource_mut::<Simulation>().into_inner().seats;
    let seats: Vec<_> =
        seats.iter_mut().map(|(&entity, seat)| (entity, seat.id, std::mem::take(&mut seat.jumped))).collect();
    simulation::with_source(ecs, |ecs, source| {
        for (entity, id, jumped) in seats {
            if let Ok(entity) = ecs.get_entity(entity)
                && let Some((aim, walk)) = entity.get::<Aim>().zip(entity.get::<Walk>())
            {
                source.submit(id, aim.command());
                source.walk(id, walk.jumping(jumped), entity);
            }
        }
    });
}

#[derive(SystemParam)]
struct Ids<'w, 's> {
    viewpoints: Query<'w, 's, &'static Viewpoint>,
    bodies: Query<'w, 's, &'static Body>,
    players: Query<'w, 's, &'static Player>,
    ground: Query<'w, 's, &'static GroundItem>,
}

impl Ids<'_, '_> {
    /// `None` for what is not a command of the rules.
    fn command(&self, request: &Request) -> Result<Option<Command>, Refusal> {
        let body = |entity| self.bodies.get(entity).map(|body| body.0).or(Err(Refusal::Gone));
        // The charge that is shown as the target is the one to toggle, whatever a server makes of the aim.
        let toggle = || self.viewpoints.get(request.player).ok()?.sight.toggle();
        Ok(Some(match request.intent {
            Intent::Equip(which) => Command::Equip(which),
            Intent::PutAway => Command::PutAway,
            Intent::Primary => Command::Primary,
            Intent::Secondary => toggle().unwrap_or(Command::Secondary),
            Intent::ReleasePrimary => Command::Release(bandolier::Button::Primary),
            Intent::ReleaseSecondary => Command::Release(bandolier::Button::Secondary),
            Intent::Select(charge) => Command::Select(body(charge)?),
            Intent::Deselect(charge) => Command::Deselect(body(charge)?),
            Intent::TakeOff(slot) => Command::TakeOff(slot),
            Intent::Move(which, cell) => Command::Move(which, cell),
            Intent::Drop(which) => Command::Drop(which),
            Intent::PickUp(stack) => Command::PickUp(self.ground.get(stack).or(Err(Refusal::Gone))?.id),
            Intent::Salvage(buildable) => Command::Salvage(body(buildable)?),
            Intent::Mannequin(mannequin, action) => Command::Mannequin(body(mannequin)?, action),
            Intent::Open(chest) => Command::Open(body(chest)?),
            Intent::Close => Command::Close,
            Intent::Store(chest, which, to) => Command::Store(body(chest)?, which, to),
            Intent::Take(chest, which, to) => Command::Take(body(chest)?, which, to),
            Intent::Arrange(chest, which, to) => Command::Arrange(body(chest)?, which, to),
            Intent::Command(command) => command,
            Intent::Respawn => return Ok(None),
        }))
    }
}

fn send_requests(
    In(is_running): In<bool>,
    mut commands: Commands,
    (simulation, map): (Option<ResMut<Simulation>>, Res<EntityMap>),
    (mut gifts, mut requests): (MessageReader<Give>, MessageReader<Request>),
    mut happened: MessageWriter<Happened>,
    aims: Query<&Aim>,
    ids: Ids,
) {
    let Some(mut simulation) = simulation.filter(|_| is_running) else {
        // Read them all the same, so that they don't act on a game that starts in the next frame.
        if gifts.read().count() + requests.read().count() > 0 {
            warn_once!("a request was dropped: there is no `Simulation`");
        }
        return;
    };
    let (source, seats) = simulation.source_and_seats();
    let seat = |entity| {
        if !seats.contains_key(&entity) {
            warn_once!("a request for {entity} was dropped: it is not a `LocalPlayer` in the game");
        }
        seats.get(&entity).map(|seat| seat.id)
    };
    let mut refuse = |player, reason| _ = happened.write(Happened::new(Event::refused(player, reason), &map));
    for gift in gifts.read() {
        // A local player who has only just joined has a seat, but no `Player` yet.
        let remote = ids.players.get(gift.player).ok().filter(|_| !seats.contains_key(&gift.player));
        let Some(id) = remote.map(|player| player.0).or_else(|| seat(gift.player)) else { continue };
        if let Err(reason) = source.give(id, gift.item.clone(), gift.count) {
            refuse(id, reason);
        }
    }
    let mut aimed = None;
    for request in requests.read() {
        let Some(id) = seat(request.player) else { continue };
        // A press goes with the aim of its own frame.
        if aimed.replace(id) != Some(id)
            && let Ok(aim) = aims.get(request.player)
        {
            source.submit(id, aim.command());
        }
        match ids.command(request) {
            Ok(Some(command)) => source.submit(id, command),
            Ok(None) => source.respawn(id, &mut commands),
            Err(reason) => refuse(id, reason),
        }
    }
}
