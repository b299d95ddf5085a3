//! The server's worst tick as players join in sight of 20,000 things, in its thread's processor time.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bandolier::items::Catalog;
use bandolier::{Account, Flight, Placed, PlayerId, Projectile, ProjectileId, Rules, Tick, Vec3};
use bandolier_net::{Client, ConnectionId, Goodbye, Login, Outbox, Server, ServerConfig};
use bandolier_world::Game;
use cpu_time::ThreadTime;

const THINGS: u32 = 20_000;
/// Things lie on a square grid with this many to a side, a metre apart, so all are within the default view.
const SIDE: u32 = 142;
/// Ticks in which every joiner must have been told of everything.
const PATIENCE: u32 = 250;

#[derive(Clone, Copy, Debug)]
enum Thing {
    Walls,
    Mannequins,
    Stacks,
    Smoke,
}

/// Keeps a tick's messages, as a transport would until it has sent them.
#[derive(Default)]
struct Sink(Vec<(ConnectionId, Arc<[u8]>)>);

impl Outbox for Sink {
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>) {
        self.0.push((to, bytes));
    }

    fn datagram(&mut self, _: ConnectionId, _: &[u8]) {}

    fn close(&mut self, to: ConnectionId, reason: &Goodbye) {
        panic!("the server dropped {to:?}: {reason}");
    }
}

pub(crate) fn report() -> Result<()> {
    println!("{:<44}{:>10}{:>10}{:>10}", "worst tick in ms as players join", "1 player", "16 at once", "kB each");
    for thing in [Thing::Walls, Thing::Mannequins, Thing::Stacks, Thing::Smoke] {
        let ((one, bytes), (many, _)) = (worst_tick(thing, 1)?, worst_tick(thing, 16)?);
        let [one, many] = [one, many].map(|time| time.as_secs_f64() * 1000.0);
        println!("{:<44}{one:>10.2}{many:>10.2}{:>10}", format!("  {thing:?} × 20,000"), bytes / 1000);
    }
    println!();
    Ok(())
}

fn build(thing: Thing) -> Result<Game> {
    let mut rules = Rules::classic();
    rules.max_projectiles = 100_000;
    let mut game = Game::new(Catalog::starter(), rules);
    let name = match thing {
        Thing::Walls => "Metal_Wall",
        Thing::Mannequins => "Mannequin",
        Thing::Stacks => "Helmet",
        Thing::Smoke => "Smoke",
    };
    let item = game.engine.catalog().find(name).context("no such starter item")?;
    for index in 0..THINGS {
        let at = Vec3::new((index % SIDE) as f32 - 70.5, 2.0, (index / SIDE) as f32 - 70.5);
        match thing {
            Thing::Walls | Thing::Mannequins => _ = game.build(Placed::new(item, at, index as f32), None)?,
            Thing::Stacks => _ = game.engine.add_to_ground(item, 1, at.with_y(0.0)),
            Thing::Smoke => {
                let id = ProjectileId { thrower: PlayerId(1000 + index / 20), serial: index % 20 };
                game.engine.restore_projectile(Projectile::new(
                    id,
                    item,
                    Flight::free(at, Vec3::ZERO),
                    Tick(0),
                    None,
                ))?;
            }
        }
    }
    // What is in the air comes to rest.
    (0..200).for_each(|_| _ = game.tick());
    Ok(game)
}

/// With the bytes that the first joiner was sent.
fn worst_tick(thing: Thing, joiners: u64) -> Result<(Duration, usize)> {
    let mut game = build(thing)?;
    let (mut server, mut sink) = (Server::new(&game, ServerConfig::default()), Sink::default());
    let mut client = <Client>::new(Login::new("joiner"));
    let login = client.take_message().context("no login")?;
    for id in 0..joiners {
        server.connect(ConnectionId(id), Account::named(&id.to_string()));
        server.receive_message(ConnectionId(id), &login);
    }
    let (mut worst, mut bytes) = (Duration::ZERO, 0);
    for _ in 0..PATIENCE {
        let start = ThreadTime::now();
        server.feed(&mut game);
        game.tick();
        server.publish(&game, &mut sink);
        worst = worst.max(start.elapsed());
        for (_, message) in sink.0.drain(..).filter(|(to, _)| *to == ConnectionId(0)) {
            client.receive_message(&message);
            bytes += message.len();
        }
    }
    let session = client.session().context("the joiner has no session")?;
    let seen = session.engine().all_placed().count() + session.ground().len() + session.projectiles().len();
    ensure!(seen == THINGS as usize, "the joiner sees {seen} {thing:?}");
    Ok((worst, bytes))
}
