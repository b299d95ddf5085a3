//! Setting a scene, in no time at all.

use crate::prelude::*;

impl Sim {
    pub(crate) fn join(&mut self, name: &str, feet: Vec3) -> PlayerId {
        self.game.enroll(Account::named(name), name, Character::new(TargetKind::Player, feet));
        self.rejoin(name)
    }

    pub(crate) fn rejoin(&mut self, name: &str) -> PlayerId {
        self.game.join(Account::named(name), name)
    }

    pub(crate) fn apply(&mut self, input: Input) {
        self.game.apply(input).expect("the input should be accepted");
    }

    pub(crate) fn give(&mut self, player: PlayerId, name: &str, count: u32) {
        self.apply(Input::Give(player, item(name).into(), count));
    }

    pub(crate) fn dress(&mut self, player: PlayerId, names: &[&str]) {
        for name in names {
            self.game.engine.dress(player, item(name)).expect("the slot should be free");
        }
    }

    /// Fills every free cell with beans.
    pub(crate) fn fill(&mut self, player: PlayerId) {
        while self.game.engine.give(player, item("Beans"), 1).is_ok() {}
    }

    pub(crate) fn set_group(&mut self, player: PlayerId, group: u64) {
        self.game.engine.edit_profile(player, |profile| profile.group = GroupId(group));
    }

    pub(crate) fn teleport(&mut self, player: PlayerId, feet: Vec3) {
        self.game.world.set_motion(self.body(player), Motion::standing(feet));
    }

    /// Adds a character, or a box whose near face is at `at` and stretches away along +X.
    pub(crate) fn spawn(&mut self, kind: TargetKind, at: Vec3, health: u32) -> BodyId {
        if kind.is_character() {
            self.game.world.add_character(Character::new(kind, at).with_health(health))
        } else {
            self.game.world.add_block(Block::target(kind, at + vec3(1.0, 1.0, 0.0), Vec3::splat(2.0), health))
        }
    }

    /// An indestructible wall across the X axis, 1 cm thick, that begins at `x`.
    pub(crate) fn thin_wall(&mut self, x: f32) -> BodyId {
        self.game.world.add_block(Block::solid(vec3(x + 0.005, 10.0, 0.0), vec3(0.01, 20.0, 40.0)))
    }

    /// A buildable that stands on the ground across the X axis and begins at `x`.
    pub(crate) fn wall(&mut self, name: &str, x: f32) -> BodyId {
        let size = CATALOG[item(name)].buildable().expect("it should be a buildable").size;
        self.build(name, vec3(x + size.x / 2.0, size.y / 2.0, 0.0), None)
    }

    pub(crate) fn build(&mut self, name: &str, center: Vec3, owner: Option<PlayerId>) -> BodyId {
        let group = owner.map_or(GroupId::NONE, |owner| self.player(owner).profile().group);
        let placed = Placed::new(item(name), center, 0.0).owned_by(owner, group);
        self.game.build(placed, None).expect("it should be a buildable")
    }

    /// A chest of nobody's that stands on the ground, 2 m along +X.
    pub(crate) fn chest(&mut self, holds: &[(&str, u32)]) -> BodyId {
        let chest = self.build("Chest", vec3(2.0, 0.4, 0.0), None);
        for &(name, count) in holds {
            self.game.engine.give_to_storage(chest, item(name), count).expect("it should fit");
        }
        chest
    }

    /// Puts a projectile in the air that nobody threw and that has no fuse.
    pub(crate) fn launch(&mut self, name: &str, position: Vec3, velocity: Vec3) -> ProjectileId {
        let id = ProjectileId { thrower: PlayerId(999), serial: self.game.engine.projectiles().len() as u32 };
        let flight = Flight::free(position, velocity);
        self.game
            .engine
            .restore_projectile(Projectile::new(id, item(name), flight, Tick(self.now()), None))
            .expect("it should be a new throwable");
        id
    }

    /// Walls round a regular polygon, a roof and perhaps a raised floor, all 1 cm thick. Gives each face's point and
    /// inward normal.
    pub(crate) fn closed_room(&mut self, floor: Vec3, sides: u32, yaw: f32) -> Vec<(Vec3, Vec3)> {
        let mut faces = vec![(floor, Vec3::Y), (floor + Vec3::Y * 3.0, Vec3::NEG_Y)];
        for &(point, inward) in faces.iter().filter(|face| face.0.y > 0.0) {
            self.game.world.add_block(Block::solid(point - inward * 0.005, vec3(12.0, 0.01, 12.0)));
        }
        for side in 0..sides {
            let yaw = yaw + std::f32::consts::TAU * side as f32 / sides as f32;
            let outward = vec3(yaw.cos(), 0.0, -yaw.sin());
            let center = floor + outward * 2.005 + Vec3::Y * 1.5;
            self.game.world.add_block(Block::solid(center, vec3(0.01, 3.2, 8.0)).turned(yaw));
            faces.push((floor + outward * 2.0, -outward));
        }
        faces
    }
}
