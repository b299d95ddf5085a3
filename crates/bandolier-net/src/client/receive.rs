//! Applying the server's updates and snapshots to a session.

use bandolier::{Audience, Contact, Event, Flight, GroundStack, Projectile, ProjectileId, Tick, Ticks};
use glam::Vec3;

use super::Session;
use super::session::LinkState;
use crate::wire::inputs::Sequence;
use crate::wire::messages::{Entity, EventOrder, Record, Role, SnapshotHeader, UpdateHeader};
use crate::wire::pose::PoseSample;
use crate::wire::region::Region;
use crate::wire::setup::Setup;
use crate::wire::{Malformed, Reader};
use crate::{Disconnect, Replica};

type TimedEvent = (Tick, EventOrder, Event);

impl<R: Replica> Session<R> {
    /// Takes the message if it is a reload, and returns whether it was.
    pub(super) fn receive_reload(&mut self, message: &[u8]) -> Result<bool, Disconnect> {
        let mut reader = Reader(message);
        if reader.read::<UpdateHeader>().is_err() || !reader.0.starts_with(&crate::wire::encode(&Record::<()>::Reload))
        {
            return Ok(false);
        }
        reader.read::<Record<()>>().map_err(|Malformed| Disconnect::Malformed)?;
        let Setup { catalog, rules, .. } = Setup::load_changes(reader, self.catalog())?;
        self.mailbox.items = catalog.len();
        if self.predictor.reload(catalog.into(), rules) { Ok(true) } else { Err(Disconnect::Malformed) }
    }

    pub(super) fn receive_update(&mut self, mut reader: Reader<'_>) -> Result<(), Malformed> {
        let header: UpdateHeader = reader.read()?;
        if self.link.tick.is_none() {
            self.clock.set(header.tick);
        }
        let (mut region, mut tick, mut pile) = (Region::Everywhere, header.tick, None);
        let (mut costly_records, mut events, mut owner) = (0, Vec::new(), None);
        let (mut launches, mut has_read) = (Vec::new(), false);
        while !reader.is_empty() {
            let follows_record = std::mem::replace(&mut has_read, true);
            let Some(record) = reader.read_if_sane(self.catalog().len())? else {
                self.stats.skipped += 1;
                (pile, has_read) = (None, false);
                continue;
            };
            // Each of these takes a few bytes to send and a pass over everything to apply.
            costly_records += u8::from(matches!(record, Record::Reset | Record::View(_) | Record::Owner(_)));
            match record {
                _ if costly_records > 3 => return Err(Malformed),
                Record::In(named) => region = named,
                Record::Age(age) => tick = Tick(header.tick.0.saturating_sub(age.into())),
                Record::View(center) => self.move_view(center),
                Record::Reset => self.forget_unless(|_| false),
                Record::Body(id, state, role) => {
                    let (placed, appearance) = match role {
                        Role::Scenery => (None, None),
                        Role::Placed(placed) => (Some(placed), None),
                        Role::Player(appearance) => (None, Some(*appearance)),
                    };
                    self.predictor.set_placed(id, placed);
                    self.mirror.put_body(id, state, appearance, (region, tick));
                }
                Record::Health(id, health) => self.mirror.change_health(id, |_| health),
                Record::Settled(sample) => self.mirror.push_pose(&sample, tick, true),
                Record::Ground(stack, at) => {
                    let ground = GroundStack::new(stack, at);
                    pile = Some(ground.at);
                    self.mirror.ground.insert(ground.stack.id, (region, ground));
                }
                Record::Piled(stack) => {
                    if let Some(at) = pile {
                        self.mirror.ground.insert(stack.id, (region, GroundStack::new(stack, at)));
                    }
                }
                Record::Fire(fire) => _ = self.mirror.fires.insert(fire.id, (region, fire)),
                Record::Projectile(projectile) => self.confirm_projectile(projectile, (region, tick)),
                Record::Flight(id, flight) => self.confirm_flight(id, flight, tick),
                Record::Rested(id, at, on) => {
                    let mut flight = Flight::free(at, Vec3::ZERO);
                    flight.contact = Contact::Resting(on);
                    self.confirm_flight(id, flight, tick);
                }
                Record::Crossed(entity, to) if self.view.sees(to) => self.set_region(entity, to),
                Record::Removed(entity) | Record::Crossed(entity, _) => self.remove(entity),
                Record::Event(order, event) => self.receive_event((tick, order, event), &mut events),
                Record::Thrown(order, release) => {
                    let projectile = release.projectile(tick);
                    let thrown = Event::thrown(&projectile);
                    self.confirm_projectile(projectile, (region, Tick(tick.0.saturating_sub(1))));
                    self.receive_event((tick, order, thrown), &mut events);
                }
                Record::Events(order, pair) => {
                    let [first, second] = pair.events().ok_or(Malformed)?;
                    self.receive_event((tick, order.previous_public(), first), &mut events);
                    self.receive_event((tick, order, second), &mut events);
                }
                Record::Launched(ids) => {
                    if let Some((tick, order, Event::Exploded(explosion))) = events.last().filter(|_| follows_record) {
                        launches.push(((*tick, *order), explosion.clone(), ids));
                    }
                }
                Record::Wounds(wounds) => {
                    for (id, wound) in wounds.iter() {
                        self.mirror.change_health(id, |known| wound.health(known));
                    }
                }
                Record::Owner(update) => owner = Some(update),
                Record::Notice(kind, bytes) => {
                    self.stats.skipped += u64::from(self.mailbox.receive_notice(kind, &bytes).is_none());
                }
                Record::State(kind, bytes) => {
                    self.stats.skipped += u64::from(self.mailbox.receive_state(kind, bytes.as_deref()).is_none());
                }
                Record::RequestsTaken(count) => self.mailbox.acknowledge(count),
                Record::Reload => return Err(Malformed),
            }
        }
        // Two blasts in different regions may have launched the same projectile.
        launches.sort_by_key(|(moment, ..)| *moment);
        for ((tick, _), explosion, ids) in launches {
            for id in ids.iter() {
                let bounces = self.projectiles.launch(id, (&explosion, tick), &self.predictor, &self.mirror.world);
                self.pending_events.extend(bounces);
            }
        }
        events.sort_by_key(|&(tick, order, _)| (tick, order));
        for (.., event) in events {
            if self.predictor.confirm_event(&event) {
                self.pending_events.push(event);
            }
        }
        if let Some(update) = owner {
            self.reconcile_hand(update, header);
        }
        self.restore_own_motion();
        Ok(())
    }

    pub(super) fn receive_snapshot(&mut self, mut reader: Reader<'_>) -> Result<(), Malformed> {
        let items = self.catalog().len();
        let SnapshotHeader { update: UpdateHeader { tick, applied }, queued, spare, motion } =
            reader.read_sane(items)?;
        // An overtaken or repeated datagram is dropped whole, so that no cue comes twice.
        if self.link.tick >= Some(tick) {
            return Ok(());
        }
        match self.link.tick {
            None => self.clock.set(tick),
            // Until its first frame is applied, a client is loading and not late.
            Some(before) if self.link.applied > Sequence(0) => {
                let late = ((tick - before).0 as usize).saturating_sub(applied.since(self.link.applied));
                self.stats.late_ticks = self.stats.late_ticks.saturating_add(late as u64);
            }
            Some(_) => {}
        }
        self.link = LinkState { tick: Some(tick), applied, spare };
        self.clock.observe(tick);
        self.frames.acknowledge(Sequence(applied.0.saturating_add(queued.into())));
        self.stats.prediction = Ticks(self.frames.next().since(applied) as u32);
        if let Some(motion) = motion {
            self.reconcile_motion(motion, applied);
        }

        for _ in 0..reader.read::<u8>()? {
            let Some(cue) = reader.read_if_sane::<Event>(items)? else {
                self.stats.skipped += 1;
                continue;
            };
            if !matches!(cue.audience(), Audience::Onlookers(_) | Audience::Listeners { .. }) {
                return Err(Malformed);
            }
            if self.apply_event(&cue, tick) {
                self.pending_events.push(cue);
            }
        }
        while !reader.is_empty() {
            match PoseSample::read(&mut reader)? {
                (sample, None) => self.mirror.push_pose(&sample, tick, false),
                (sample, Some(rotation)) => self.mirror.push_rigid_pose(sample.body, sample.position(), rotation, tick),
            }
        }
        Ok(())
    }

    fn receive_event(&mut self, timed: TimedEvent, to_sort: &mut Vec<TimedEvent>) {
        if self.apply_event(&timed.2, timed.0) {
            to_sort.push(timed);
        }
    }

    /// Updates the client's copy of the world from an event. Returns false for a cue that is to be ignored.
    fn apply_event(&mut self, event: &Event, tick: Tick) -> bool {
        match *event {
            Event::Thrown { projectile, .. } | Event::Fumbled { projectile, .. } => {
                self.projectiles.acknowledge(projectile)
            }
            // One that went on the tick of its release was never described, but it may have been predicted.
            Event::ProjectileGone { projectile, .. } => self.projectiles.remove(projectile),
            _ => {}
        }
        self.mirror.apply_event(event, tick, self.predictor.engine().catalog()) || event.actor() == Some(self.id())
    }

    fn confirm_projectile(&mut self, projectile: Projectile, told: (Region, Tick)) {
        let (now, world) = (self.clock.now, &self.mirror.world);
        self.pending_events.extend(self.projectiles.confirm(projectile, told, now, &self.predictor, world));
    }

    fn confirm_flight(&mut self, id: ProjectileId, flight: Flight, tick: Tick) {
        if let Some((projectile, region)) = self.projectiles.with_flight(id, flight) {
            self.confirm_projectile(projectile, (region, tick));
        }
    }

    fn set_region(&mut self, entity: Entity, region: Region) {
        match entity {
            Entity::Body(id) => self.mirror.set_body_region(id, region),
            Entity::Projectile(id) => self.projectiles.set_region(id, region),
            // A stack that moves is always described again, with its region, and a fire never moves.
            Entity::Ground(_) | Entity::Fire(_) => {}
        }
    }

    fn move_view(&mut self, center: Region) {
        self.view = center;
        self.forget_unless(|region| center.sees(region));
    }

    fn forget_unless(&mut self, seen: impl Fn(Region) -> bool) {
        self.projectiles.retain_regions(&seen);
        for entity in self.mirror.outside(&seen) {
            self.remove(entity);
        }
    }

    fn remove(&mut self, entity: Entity) {
        match entity {
            Entity::Body(id) => {
                self.predictor.set_placed(id, None);
                self.mirror.remove_body(id);
            }
            Entity::Fire(id) => _ = self.mirror.fires.remove(&id),
            Entity::Ground(id) => _ = self.mirror.ground.remove(&id),
            Entity::Projectile(id) => self.projectiles.remove(id),
        }
    }
}
