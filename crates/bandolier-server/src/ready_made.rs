//! The ready-made world as a [`Simulation`]. It uses nothing that another game can't.

mod bodies;
mod map;
mod new_map;
mod shortcuts;

use bandolier::{BodyId, Engine, Hooks, Refusal, TargetKind, Vec3};
use bandolier_world::{Character, Game, Input, World};

pub(crate) use self::bodies::{BlockRecord, CreatureRecord};
use self::bodies::{BuildableSize, character, player_body};
use self::map::{KitRecord, LEVEL_BLOB, MapRecord};
pub(crate) use self::new_map::replace_map;
pub use self::shortcuts::WorldSetup;
use crate::{Arrival, LoadError, Save, Saved, Simulation};

impl Simulation for Game {
    const NAME: &'static str = "bandolier";

    type Input = Input;

    fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }

    fn last_body(&self) -> BodyId {
        BodyId(self.world.next_id().0 - 1)
    }

    fn tick(&mut self, hooks: &mut dyn Hooks) {
        self.tick_with(hooks);
    }

    fn apply(&mut self, input: Input) -> Result<(), Refusal> {
        Game::apply(self, input)
    }

    fn teleport(body: BodyId, to: Vec3) -> Option<Input> {
        Some(Input::Teleport(body, to))
    }

    fn pending_bodies(&self) -> &[BodyId] {
        self.world.pending_changes()
    }

    fn arrive(&mut self, Arrival { player, account, name, body, at, .. }: Arrival<'_>) {
        let feet = at.map_or_else(|| self.spawn_point(player), |at| self.world.unburied(at));
        let mut character = Character::new(TargetKind::Player, feet);
        if let Some(body) = body {
            (character.health, character.max_health) = (body.health, body.max_health);
        }
        self.enroll(account, name, character);
    }

    fn save(&self, save: &mut Save<'_>) {
        let Self { engine, world, .. } = self;
        if save.is_first() {
            save.put(&(), &MapRecord::of(self));
            save.put(&(), &KitRecord::of(&self.kit, engine.catalog()));
            if let Some(level) = world.level() {
                save.put_blob(LEVEL_BLOB, level.to_bytes().clone());
            }
        }
        save.players(|player| self.character(player).map(player_body));
        save.bodies(|body| world.character(body).filter(|it| it.kind != TargetKind::Player).map(CreatureRecord::of));
        save.bodies(|body| world.block(body).filter(|_| engine.placed(body).is_none()).map(BlockRecord::of));
        save.bodies(|body| engine.placed(body).and(world.block(body)).map(|block| BuildableSize(block.size)));
    }

    fn load(&mut self, saved: Saved<'_>) -> Result<(), LoadError> {
        let Saved { engine, players, buildables, last_body, records, .. } = saved;
        let mut game = Self::from_parts(engine, World::new());
        game.world.reserve_id(last_body);
        records.get::<MapRecord>(&()).ok_or("its map can't be read")?.restore(&mut game, records)?;
        game.kit = records.get::<KitRecord>(&()).unwrap_or_default().resolve(game.engine.catalog());
        for seat in players {
            if let (Some(body), Some(player)) = (seat.body, game.engine.player(seat.player)) {
                game.enroll(player.account(), &seat.name, character(TargetKind::Player, body));
            }
        }
        bodies::restore(&mut game, &buildables, records)?;
        game.world.take_changes(&mut Vec::new());
        *self = game;
        Ok(())
    }
}
