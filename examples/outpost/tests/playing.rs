//! A minute of Outpost in one process, over a bad link.
#![cfg(test)]

use std::time::Duration;

use bandolier::{Account, Event, PlayerId, TargetKind};
use bandolier_net::memory::{Conditions, Listener};
use bandolier_net::{Authority, ServerConfig};
use bandolier_server::{DivergenceCause, Recorder, Replay, Service, Store, Summary};
use outpost::{Bot, Coop, Experience, Outpost, Said, protocol};

#[test]
fn a_minute_is_played_saved_and_replayed_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let (world, recording) = (folder.path().join("world"), folder.path().join("match"));
    let (mut game, mut config) = (Outpost::default(), ServerConfig::default());
    (config.protocol, config.manual_admission) = (protocol(), true);
    let store = Store::open_game(&world, &mut game).unwrap();
    let recorder = Recorder::create_for(&recording, &mut game, store.names()).unwrap();
    let listener = Listener::new(Conditions::new(Duration::from_millis(50), Duration::from_millis(10), 0.1), 1);
    let mut bots =
        ["Ash", "Bo", "Cy", "outpost"].map(|name| Bot::new(name, listener.dialer().dial(Account::named(name))));
    let mut service = Service::from_parts(game, Some(store), Some(recorder), listener, config);
    let (mut events, mut chat) = (Vec::new(), Vec::new());
    for tick in 0..3000 {
        bots.iter_mut().for_each(Bot::tick);
        service.step(&mut Coop);
        events.extend_from_slice(service.game().engine().events());
        let heard = bots[0].client.session().into_iter().flat_map(|session| session.notices::<Said>());
        chat.extend(heard.map(|said| format!("{}: {}", said.name, said.text)));
        if tick == 100 {
            assert!(service.run_command("give Ash Wood_Wall").starts_with("gave"));
        }
    }

    assert!(bots[3].client.ended().unwrap().to_string().contains("that name is taken"));
    assert!(
        chat.contains(&"Ash: Hello!".to_owned()) && chat.iter().any(|line| line.ends_with("reached level 1")),
        "{chat:?}"
    );
    let is_bite =
        |event: &Event| matches!(event, Event::Damaged(it) if it.kind == TargetKind::Player && it.attacker.is_some());
    assert!(events.iter().any(is_bite) && service.game().kills() > 20);
    let signals =
        |wanted| events.iter().filter(|it| matches!(it, Event::Signal { name, .. } if name == wanted)).count();
    assert!(signals("shot") > 50 && signals("heal") > 0, "{} {}", signals("shot"), signals("heal"));
    let (kills, experience) = (service.game().kills(), service.records().all::<Experience>());
    for session in bots.iter().filter_map(|bot| bot.client.session()) {
        let (shown, saved) = (session.state::<Experience>().unwrap(), experience[&session.player().id()]);
        // The last tooth's may still be on its way.
        assert!(shown.0 > 0 && (shown.0..=shown.0 + 20).contains(&saved.0), "{shown:?} {saved:?}");
    }
    service.close().unwrap();

    let mut game = Outpost::default();
    let mut store = Store::open_game(&world, &mut game).unwrap();
    assert_eq!((game.kills(), store.records().all::<Experience>()), (kills, experience));
    let names = [0, 1, 2].map(|seat| game.name(PlayerId(seat)));
    assert!(
        ["Ash", "Bo", "Cy"].iter().all(|name| names.contains(name)) && Summary::read(&world).unwrap().game == "outpost"
    );

    // The game's own program recomputes it, and any other shows its events.
    let mut own = Replay::open_for(&recording, Outpost::default()).unwrap();
    let (mut other, mut shown) = (Replay::open(&recording).unwrap(), Vec::new());
    while own.tick().unwrap().and(other.tick().unwrap()).is_some() {
        assert_eq!(own.game().unwrap().engine().events(), other.events());
        shown.extend_from_slice(other.events());
    }
    assert_eq!(
        (own.now().0, own.divergence(), own.game().unwrap().kills(), shown == events),
        (3000, None, kills, true)
    );
    assert_eq!(
        (other.divergence().map(|it| it.cause), other.game_name()),
        (Some(DivergenceCause::OtherGame), "outpost")
    );
}
