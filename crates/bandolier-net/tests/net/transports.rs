//! A server and a client that know their transports only by trait.

use bandolier::{Account, Command};
use bandolier_net::{Client, ClientTransport, Login, Server, ServerConfig, Transport, memory};
use bandolier_world::{Game, World};

use crate::party::*;

#[test]
fn a_match_over_a_bad_link_can_be_replayed_from_what_the_feed_reports() {
    let new_game = || {
        let mut game = game();
        game.kit.carries.push((item("Frag").into(), 1));
        game
    };
    let (mut game, mut copy, listener) = (new_game(), new_game(), memory::Listener::new(bad(), 0));
    let (mut server, dialer) = (Server::new(&game, ServerConfig::default()), listener.dialer());
    let mut transport: Box<dyn Transport<Game>> = Box::new(listener);
    let dial = |name| -> (Box<dyn ClientTransport<World>>, Client) {
        (Box::new(dialer.dial(Account::named(name))), Client::new(Login::new(name)))
    };
    let (mut players, mut events) = (vec![dial("Ash"), dial("Bo")], Vec::new());

    for tick in 0..500 {
        for (connection, client) in &mut players {
            connection.receive(client);
            if let Some(session) = client.session_mut() {
                session.steer(walk(1.0, 0.0));
                session.submit(if tick < 100 { Command::Equip(item("Frag").into()) } else { Command::Primary });
            }
            connection.tick(client);
        }
        players.truncate(if tick < 400 { 2 } else { 1 });
        transport.receive(&mut server);
        server.feed_with(&mut game, |input| _ = input.apply(&mut copy));
        game.tick();
        copy.tick();
        server.publish(&game, &mut *transport);
        assert_eq!(game.events(), copy.events());
        events.extend_from_slice(game.events());
    }
    assert_eq!(count!(events, bandolier::Event::Thrown { .. }), 2);
    assert_eq!(server.players().len(), 1, "Bo dropped the connection");

    drop(transport);
    players.push(dial("Cy"));
    for (connection, client) in &mut players {
        connection.receive(client);
        assert!(client.ended().unwrap().to_string().ends_with("the server is shutting down"));
    }
}
