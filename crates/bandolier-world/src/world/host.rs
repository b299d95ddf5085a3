//! The world as the rules see it.

use bandolier::items::BuildableDef;
use bandolier::{BodyId, Damage, Geometry, Hit, Host, Outcome, Placed, Pose, Quat, Sweep, Target, TargetKind};
use glam::Vec3;

use crate::block::index::CELL_WIDTH;
use crate::shape::{Bounds, Shape};
use crate::{Block, Character, MAX_COORDINATE, Motion, World};

/// Metres added to a search, for the rounding of its bounds far from the origin.
const SEARCH_MARGIN: f32 = 0.01;

impl Geometry for World {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let mut first = FirstHit { sweep, hit: None, limit: sweep.distance.min(4.0 * MAX_COORDINATE) };
        if let Some(level) = &self.level {
            if sweep.accepts(Self::GROUND, None)
                && let Some(hit) = level.sweep(sweep.from, sweep.direction, first.limit, sweep.radius)
            {
                first.offer(Self::GROUND, None, hit.distance, hit.normal);
            }
        } else if sweep.direction.y < 0.0 {
            let distance = ((sweep.from.y - sweep.radius) / -sweep.direction.y).max(0.0);
            first.offer(Self::GROUND, None, distance, Vec3::Y);
        }
        // A long sweep is searched piece by piece, so it costs its length and stops at its first hit.
        let mut searched = 0.0;
        while searched <= first.limit {
            let end = first.limit.min(searched + CELL_WIDTH);
            let (a, b) = (sweep.from + sweep.direction * searched, sweep.from + sweep.direction * end);
            let piece = Bounds::around(a, b, Vec3::splat(sweep.radius + SEARCH_MARGIN));
            self.blocks
                .visit(&piece, sweep.hits_charges(), |filed| first.try_shape(filed.id, filed.block.kind, &filed.shape));
            if sweep.hits_mobiles() {
                let reach = (end - searched) / 2.0 + sweep.radius + Character::RADIUS + SEARCH_MARGIN;
                self.characters.visit(a.midpoint(b), reach, |id, character| {
                    first.try_shape(id, Some(character.kind), &character.shape());
                });
            }
            searched += CELL_WIDTH;
        }
        first.hit
    }

    fn targets_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        let mut offer = |body, kind, point: Vec3| {
            if point.distance(center) <= radius + SEARCH_MARGIN {
                found.push(Target::new(body, kind, point));
            }
        };
        self.characters.visit(center, radius, |id, character| offer(id, character.kind, character.motion.position));
        self.blocks.visit(&Bounds::around(center, center, Vec3::splat(radius)), true, |filed| {
            if let Some(kind) = filed.block.kind {
                offer(filed.id, kind, filed.shape.closest_point(center));
            }
        });
    }

    fn characters_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        self.characters.visit(center, radius, |id, it| found.push(Target::new(id, it.kind, it.motion.position)));
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        match self.character(body) {
            Some(it) => it.is_alive().then_some(Pose { position: it.motion.position, rotation: Quat::IDENTITY }),
            None => self.block(body).map(|block| Pose::upright(block.center, block.yaw)),
        }
    }

    fn is_safe(&self, point: Vec3) -> bool {
        self.zones.iter().any(|zone| zone.center.distance(point) <= zone.radius)
    }

    fn is_out_of_world(&self, point: Vec3) -> bool {
        self.kill_height().is_some_and(|height| point.y < height)
    }
}

impl Host for World {
    fn damage(&mut self, &Damage { target: body, amount, .. }: &Damage) -> Outcome {
        let wound = |health: &mut u32| {
            *health = health.saturating_sub(amount);
            *health
        };
        let left = self.characters.edit(body, |character| wound(&mut character.health));
        let Some(left) = left.or_else(|| self.blocks.health_mut(body).map(wound)) else { return Outcome::Survived };
        self.touched.push(body);
        if left > 0 {
            return Outcome::Survived;
        }
        if !self.character(body).is_some_and(|it| it.kind == TargetKind::Player || it.nest.is_some()) {
            self.remove_body(body);
        }
        Outcome::Destroyed
    }

    fn launch(&mut self, body: BodyId, velocity: Vec3) {
        if self.characters.edit(body, |character| character.motion.launch(velocity)).is_none() {
            self.shove(body, velocity);
        }
    }

    fn place(&mut self, &Placed { at, yaw, .. }: &Placed, buildable: &BuildableDef) -> BodyId {
        self.add_block(Block::buildable(buildable, at).turned(yaw))
    }

    fn remove(&mut self, body: BodyId) {
        self.remove_body(body);
    }

    fn hear(&mut self, at: Vec3, radius: f32) {
        self.characters.hear(at, radius);
    }

    fn set_pose(&mut self, body: BodyId, Pose { position, rotation }: Pose) {
        match self.block(body) {
            Some(&block) => {
                self.put_block(body, Block { center: position, yaw: Pose::yaw_of(rotation * Vec3::X), ..block });
            }
            None => self.set_motion(body, Motion::at(position)),
        }
    }

    fn health(&self, body: BodyId) -> Option<u32> {
        self.block(body).map(|block| block.health)
    }

    fn mark_charge(&mut self, body: BodyId, is_charge: bool) {
        self.blocks.mark_charge(body, is_charge);
    }
}

/// The nearest hit so far. Ties go to the lowest id, so the answer doesn't depend on the order of filing.
struct FirstHit<'a> {
    sweep: &'a Sweep<'a>,
    hit: Option<Hit>,
    limit: f32,
}

impl FirstHit<'_> {
    fn try_shape(&mut self, body: BodyId, kind: Option<TargetKind>, shape: &Shape) {
        if let Some((distance, normal)) = shape.sweep(self.sweep, self.limit + SEARCH_MARGIN) {
            self.offer(body, kind, distance, normal);
        }
    }

    #[inline]
    fn offer(&mut self, body: BodyId, kind: Option<TargetKind>, distance: f32, normal: Vec3) {
        let nearer = distance < self.limit || (distance == self.limit && self.hit.is_none_or(|hit| body < hit.body));
        if nearer && self.sweep.accepts(body, kind) {
            self.hit = Some(Hit::new(body, kind, distance, normal));
            self.limit = distance;
        }
    }
}
