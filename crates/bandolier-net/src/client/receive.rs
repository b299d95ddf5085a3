//! Applying what the server sends, and predicting again from it.

use bandolier::predict::OwnerUpdate;
use bandolier::{Event, GroundStack, Projectile, Tick, Ticks};
use glam::Vec3;

use super::Session;
use super::playback::add_error;
use super::session::{LinkState, speed_of};
use crate::Replica;
use crate::wire::inputs::Sequence;
use crate::wire::messages::{Record, Role, SnapshotHeader, Thing, UpdateHeader};
use crate::wire::region::Region;
use crate::wire::{Malformed, Reader};

impl<R: Replica> Session<R> {
    pub(super) fn receive_update(&mut self, mut reader: Reader<'_>) -> Result<(), Malformed> {
        let header: UpdateHeader = reader.read()?;
        if self.link.tick.is_none() {
            self.clock.set(header.tick);
        }
        let (mut region, mut tick, mut pile) = (Region::Everywhere, header.tick, None);
        let mut costly_records = 0;
        while !reader.is_empty() {
            let record = reader.read_sane(self.catalog().len())?;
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
                Record::Health(id, health) => self.mirror.set_health(id, health),
                Record::Settled(sample) => self.mirror.push_pose(&sample, tick, true),
                Record::Ground(ground) => {
                    pile = Some(ground.at);
                    self.mirror.ground.insert(ground.stack.id, (region, ground));
                }
                Record::Piled(stack) => {
                    self.mirror.ground.insert(stack.id, (region, GroundStack::new(stack, pile.ok_or(Malformed)?)));
                }
                Record::Projectile(projectile) => self.confirm_projectile(projectile, (region, tick)),
                Record::Flight(id, flight) => {
                    if let Some((projectile, region)) = self.projectiles.with_flight(id, flight) {
                        self.confirm_projectile(projectile, (region, tick));
                    }
                }
                Record::Crossed(thing, to) if self.view.sees(to) => self.refile(thing, to),
                Record::Removed(thing) | Record::Crossed(thing, _) => self.remove(thing),
                Record::Event(event) => self.receive_event(event, tick),
                Record::Owner(update) => self.predict_hands_again(update, header),
            }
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
            self.predict_motion_again(motion, applied);
        }

        for _ in 0..reader.read::<u8>()? {
            let cue = reader.read_sane(items)?;
            if !matches!(cue, Event::UseStarted { .. } | Event::Noise { .. }) {
                return Err(Malformed);
            }
            self.receive_event(cue, tick);
        }
        while !reader.is_empty() {
            self.mirror.push_pose(&reader.read()?, tick, false);
        }
        Ok(())
    }

    fn receive_event(&mut self, event: Event, tick: Tick) {
        let predicted = match event {
            Event::Equipped { player, .. } => player == self.id(),
            Event::Thrown { projectile, .. } => self.projectiles.was_announced(projectile),
            Event::ProjectileGone { projectile, .. } => {
                // One that went on the tick of its release was never described, but it may have been predicted.
                self.projectiles.remove(projectile);
                false
            }
            _ => false,
        };
        if self.mirror.follow(&event, tick, self.predictor.engine().catalog()) && !predicted {
            self.arriving.push(event);
        }
    }

    fn confirm_projectile(&mut self, projectile: Projectile, told: (Region, Tick)) {
        let (now, world) = (self.clock.now, &self.mirror.world);
        self.arriving.extend(self.projectiles.confirm(projectile, told, now, &self.predictor, world));
    }

    fn refile(&mut self, thing: Thing, region: Region) {
        match thing {
            Thing::Body(id) => self.mirror.refile_body(id, region),
            Thing::Projectile(id) => self.projectiles.refile(id, region),
            // One that is moved is always described again.
            Thing::Ground(_) => {}
        }
    }

    fn move_view(&mut self, center: Region) {
        self.view = center;
        self.forget_unless(|region| center.sees(region));
    }

    fn forget_unless(&mut self, seen: impl Fn(Region) -> bool) {
        self.projectiles.keep_in(&seen);
        for thing in self.mirror.outside(&seen) {
            self.remove(thing);
        }
    }

    fn remove(&mut self, thing: Thing) {
        match thing {
            Thing::Body(id) => {
                self.predictor.set_placed(id, None);
                self.mirror.remove_body(id);
            }
            Thing::Ground(id) => _ = self.mirror.ground.remove(&id),
            Thing::Projectile(id) => self.projectiles.remove(id),
        }
    }

    fn predict_hands_again(&mut self, update: OwnerUpdate, header: UpdateHeader) {
        self.predictor.confirm(header.tick, update);
        self.projectiles.doubt();
        let (body, world) = (self.player().body(), &mut self.mirror.world);
        let mut thrown = Vec::new();
        for frame in self.frames.since_mut(header.applied) {
            let speed = speed_of(&self.predictor);
            self.own.is_stale |= std::mem::replace(&mut frame.speed, speed) != speed;
            body.zip(frame.motion).inspect(|&(body, motion)| world.set_motion(body, motion));
            let projectile = self.predictor.step(frame.commands(), world);
            thrown.extend(projectile.and_then(|it| self.projectiles.predict(it, &self.predictor, world)));
        }
        self.arriving.extend(self.predictor.take_cues().chain(thrown));
        self.settle_prediction();
    }

    fn predict_motion_again(&mut self, mut motion: R::Motion, applied: Sequence) {
        let predicted = self.frames.before(applied).and_then(|frame| frame.motion.replace(motion));
        if !std::mem::take(&mut self.own.is_stale) && predicted == Some(motion) {
            return;
        }
        for frame in self.frames.since_mut(applied) {
            frame.speed.inspect(|&speed| self.mirror.world.predict(&mut motion, frame.steer, speed));
            frame.motion = Some(motion);
        }
        if let Some(shown) = self.own.motion.replace(motion) {
            let jump = R::position(&shown) - R::position(&motion);
            self.stats.corrections += u64::from(jump != Vec3::ZERO);
            self.own.error = add_error(self.own.error, jump);
        }
        self.restore_own_motion();
    }

    /// The server's description of the player's body, and predicting again, both move it away from its latest motion.
    fn restore_own_motion(&mut self) {
        if let Some((body, motion)) = self.player().body().zip(self.own.motion) {
            self.mirror.world.set_motion(body, motion);
        }
    }
}
