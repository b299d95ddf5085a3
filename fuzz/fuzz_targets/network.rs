//! A real conversation in which packets are replaced or altered, in either direction, never panics either end.
#![no_main]

use std::sync::{Arc, LazyLock};

use bandolier::items::{Catalog, ItemId, ItemSource};
use bandolier::{Account, Command, Placed, Rules, Vec3};
use bandolier_net::{Client, ConnectionId, Goodbye, Login, Outbox, Protocol, Server, ServerConfig, To};
use bandolier_world::{Block, Game};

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

/// Stands in for all of a game's own messages.
type Note = (ItemId, String, Option<f32>);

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
        for &(_, offset, length, bytes) in self.edits.iter().filter(|edit| edit.0 % 96 == self.turn) {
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
    let mut door = Block::solid(Vec3::splat(3.0), Vec3::ONE);
    let door_id = game.world.add_block(door);
    let mut config = ServerConfig::default();
    config.protocol = Protocol::new("fuzz").request::<Note>().notice::<Note>().state::<Note>();
    let client = Client::new(Login::new("Ash").with_protocol(config.protocol.clone()));
    let mut server = Server::new(&game, config);

    let mut line = Tamperer { edits, turn: 0, client };
    server.connect(LINE, Account::named("ash"));
    for tick in 0..32 {
        if let Some(session) = line.client.session_mut().filter(|_| tick % 8 < 3) {
            session.submit(Command::Aim(Vec3::new(1.0, -0.7, 0.0)));
            session.submit(if tick % 8 < 2 { Command::Equip(items[tick / 8].into()) } else { Command::Primary });
            _ = session.request::<Note>(&(items[0], "hello".into(), Some(1.0)));
        }
        while let Some(message) = line.client.take_message() {
            server.receive_message(LINE, &line.pass(&message));
        }
        if let Some(datagram) = line.client.tick().map(<[u8]>::to_vec) {
            server.receive_datagram(LINE, &line.pass(&datagram));
        }
        server.feed(&mut game);
        for (player, note) in server.mailbox().requests::<Note>() {
            server.mailbox_mut().notify(To::All, &note).expect("a request that was taken should be sound");
            server.mailbox_mut().set_state(player, &note).expect("a request that was taken should be sound");
        }
        if tick < 12 {
            door.yaw += 0.1;
            game.world.put_block(door_id, door);
        }
        game.tick();
        server.publish(&game, &mut line);
    }
});
