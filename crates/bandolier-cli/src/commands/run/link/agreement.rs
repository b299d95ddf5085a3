//! Whether a client has come to see what the server has.

use bandolier::{Geometry, Item, Vec3};
use bandolier_net::Session;
use bandolier_world::{Character, Game};

/// Metres within which a client must know of everything. The server tells of more.
const NEAR: f32 = 64.0;
/// Metres by which a position may be off, for its rounding on the wire.
const TOLERANCE: f32 = 0.05;

/// The first thing that the two disagree about. What is moving is behind or ahead by design, and is not compared.
pub(super) fn dispute(client: &Session, game: &Game) -> Option<&'static str> {
    let (Some(own), Some(character)) = (game.engine.player(client.id()), game.character(client.id())) else {
        return Some("who they are");
    };
    let is_near = |at: Vec3| at.distance(character.motion.position) < NEAR;
    let checks = [
        ("their inventory", client.player().inventory() == own.inventory()),
        ("the chest that they have open", client.player().open_storage() == own.open_storage()),
        ("their clothes", client.player().outfit() == own.outfit()),
        (
            "their hands",
            client.hand().map(|it| (it.item(), it.phase())) == own.hand().map(|it| (it.item(), it.phase())),
        ),
        ("their position", stands_at(character, client.position())),
        ("other players", players_agree(client, game)),
        ("characters", characters_agree(client, game, is_near)),
        ("buildables and other boxes", blocks_agree(client, game, is_near)),
        ("the ground", ground_agrees(client, game, is_near)),
        ("projectiles", projectiles_agree(client, game, is_near)),
        ("fires", fires_agree(client, game, is_near)),
    ];
    checks.into_iter().find(|(_, agreed)| !agreed).map(|(about, _)| about)
}

fn stands_at(character: &Character, seen: Vec3) -> bool {
    character.motion.velocity != Vec3::ZERO || character.motion.position.distance(seen) < TOLERANCE
}

fn players_agree(client: &Session, game: &Game) -> bool {
    client.others().all(|seen| {
        game.engine.player(seen.id).is_some_and(|it| {
            it.body().or(it.lingering_body()) == Some(seen.body) && it.outfit().public() == seen.outfit
        })
    })
}

fn characters_agree(client: &Session, game: &Game, is_near: impl Fn(Vec3) -> bool) -> bool {
    let same = |real: &Character, seen: &Character| {
        real.health == seen.health && (!real.is_alive() || stands_at(real, seen.motion.position))
    };
    let mut near = game.world.characters().filter(|(_, real)| is_near(real.motion.position));
    near.all(|(body, _)| client.world().character(body).is_some())
        && client.world().characters().all(|(body, seen)| game.world.character(body).is_some_and(|it| same(it, seen)))
}

fn blocks_agree(client: &Session, game: &Game, is_near: impl Fn(Vec3) -> bool) -> bool {
    let mut near = game.world.blocks().filter(|(_, real)| is_near(real.center));
    near.all(|(body, _)| client.world().pose(body).is_some())
        && client.world().blocks().all(|(body, seen)| {
            let shown = |engine: &bandolier::Engine| {
                let placed = engine.placed(body)?;
                let dressed = placed.mannequin.as_ref().map(|it| (it.garments.map(Item::public), it.pose));
                Some((placed.item.public(), placed.owner, placed.group, dressed))
            };
            game.world.block(body) == Some(seen) && shown(&game.engine) == shown(client.engine())
        })
}

fn ground_agrees(client: &Session, game: &Game, is_near: impl Fn(Vec3) -> bool) -> bool {
    game.engine.ground().filter(|it| is_near(it.at)).count() == client.ground().filter(|it| is_near(it.at)).count()
        && client.ground().all(|seen| game.engine.ground_stack(seen.stack.id).is_some_and(|it| it.public() == *seen))
}

fn projectiles_agree(client: &Session, game: &Game, is_near: impl Fn(Vec3) -> bool) -> bool {
    game.engine.projectiles().filter(|it| is_near(it.flight.position)).count() <= client.projectiles().len()
        && client.projectiles().all(|seen| game.engine.projectile(seen.projectile().id).is_some())
}

fn fires_agree(client: &Session, game: &Game, is_near: impl Fn(Vec3) -> bool) -> bool {
    game.engine.fires().filter(|it| is_near(it.at)).count() == client.fires().filter(|it| is_near(it.at)).count()
        && client.fires().all(|seen| game.engine.fire(seen.id) == Some(seen))
}

#[cfg(test)]
mod tests {
    use bandolier::items::Catalog;
    use bandolier::{Account, Cause, Damage, Host, Rules, TargetKind};
    use bandolier_net::memory::{Conditions, Network};
    use bandolier_net::{Login, ServerConfig};
    use bandolier_world::scenario::Scenario;

    use super::*;

    type Change<'a> = &'a dyn Fn(&mut Game);

    #[test]
    fn news_that_has_not_arrived_is_a_dispute_until_it_does() {
        let map = Scenario::playground().build_map(Catalog::starter(), Rules::standard()).unwrap();
        let beans = map.game.engine.catalog().find("Beans").unwrap();
        let [wall, cow] = ["base vault front", "haven cow"].map(|name| map.names.body(name).unwrap());
        let mut network = Network::new(map.game, ServerConfig::default(), Conditions::default(), 0);
        let connection = network.connect(Account::named("ash"), Login::new("ash"));

        let changes: [(&str, Change<'_>); 4] = [
            ("their inventory", &|game| game.engine.give(bandolier::PlayerId(0), beans, 1).unwrap()),
            ("characters", &|game| _ = game.world.damage(&Damage::new(cow, TargetKind::Animal, 1, Cause::Other))),
            ("buildables and other boxes", &|game| {
                _ = game.world.damage(&Damage::new(wall, TargetKind::Structure, 1, Cause::Other))
            }),
            ("the ground", &|game| _ = game.engine.add_to_ground(beans, 1, Vec3::ZERO)),
        ];
        for (about, change) in changes {
            (0..50).for_each(|_| network.step(|_, _| {}));
            assert_eq!(dispute(network.session(connection).unwrap(), &network.game), None);
            change(&mut network.game);
            assert_eq!(dispute(network.session(connection).unwrap(), &network.game), Some(about));
        }
    }
}
