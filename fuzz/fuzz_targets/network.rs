//! A real conversation in which packets are replaced or altered, in either direction, never panics either end.
#![no_main]

use std::sync::{Arc, LazyLock};

use bandolier::items::{Catalog, ItemSource};
use bandolier::{Account, Command, Placed, Rules, Vec3};
use bandolier_net::{Client, ConnectionId, Goodbye, Login, Outbox, Server, ServerConfig};
use bandolier_world::Game;

const LINE: ConnectionId = ConnectionId(0);

/// Few and quick items, because each run sends and loads them all.
static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
    let items = [
        ("Frag", "Type Throwable\nUseable Throwable\nExplosive\nRange 30\nPlayer_Damage 20\nFuse_Length 0.1"),
        ("Vest", "Type Vest\nUseable Clothing\nWidth 2\nHeight 2"),
        ("Charge", "Type Charge\nUseable Barricade\nBuild Charge\nRange 4\nRange2 8"),
        ("Detonator", "Type Detonator\nUseable Detonator"),
    ];
    let source =
        |(name, keys)| ItemSource::new(format!("{name}.dat"), format!("{keys}\nEquip_Length 0\nUse_Length 0.05"));
    Catalog::from_sources(items.map(source)).0.into()
});

/// Each edit names a packet by its turn, and replaces that many bytes from an offset.
type Edit<'a> = (u8, u16, u8, &'a [u8]);

struct Tamperer<'a> {
    edits: Vec<Edit<'a>>,
    turn: u8,
    client: Client,
}

impl Tamperer<'_> {
    fn pass(&mut self, packet: &[u8]) -> Vec<u8> {
        let mut packet = packet.to_vec();
        for &(_, offset, length, bytes) in self.edits.iter().filter(|edit| edit.0 % 64 == self.turn) {
            let start = usize::from(offset) % (packet.len() + 1);
            packet.splice(start..packet.len().min(start + usize::from(length)), bytes.iter().copied());
        }
        self.turn = self.turn.saturating_add(1);
        packet
    }
}

impl Outbox for Tamperer<'_> {
    fn message(&mut self, _: ConnectionId, bytes: Arc<[u8]>) {
        let bytes = self.pass(&bytes);
        self.client.receive_message(&bytes);
    }

    fn datagram(&mut self, _: ConnectionId, bytes: &[u8]) {
        let bytes = self.pass(bytes);
        self.client.receive_datagram(&bytes);
    }

    fn close(&mut self, _: ConnectionId, _: &Goodbye) {}
}

libfuzzer_sys::fuzz_target!(|edits: Vec<Edit<'_>>| {
    let items: Vec<_> = CATALOG.iter().map(|(id, _)| id).collect();
    let mut game = Game::new(CATALOG.clone(), Rules::standard());
    game.kit.carries = items.iter().map(|&item| (item.into(), 2)).collect();
    game.build(Placed::new(items[2], Vec3::X, 0.0), None).expect("it should be a buildable");
    game.engine.add_to_ground(items[1], 1, Vec3::Z);
    game.join(Account::named("bystander"), "Bystander");
    let mut server = Server::new(&game, ServerConfig::default());

    let mut line = Tamperer { edits, turn: 0, client: Client::new(Login::new("Ash")) };
    let login = line.client.take_message().expect("a login");
    server.connect(LINE, Account::named("ash"));
    server.receive_message(LINE, &line.pass(&login));
    for tick in 0..32 {
        if let Some(session) = line.client.session_mut().filter(|_| tick % 8 < 3) {
            session.submit(Command::Aim(Vec3::new(1.0, -0.7, 0.0)));
            session.submit(if tick % 8 < 2 { Command::Equip(items[tick / 8].into()) } else { Command::Primary });
        }
        if let Some(datagram) = line.client.tick().map(<[u8]>::to_vec) {
            server.receive_datagram(LINE, &line.pass(&datagram));
        }
        server.feed(&mut game);
        game.tick();
        server.publish(&game, &mut line);
    }
});
