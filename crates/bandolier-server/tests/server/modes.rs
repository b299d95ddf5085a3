//! A game's own code on the ready-made world: its turn is saved with its tick, and replayed without it.

use bandolier::{
    Account, Attempt, Cause, Command, Damage, Edit, Event, Hooks, Phase, Player, PlayerId, Projectile, TargetKind,
    UseContext, Useable, Vec3, Verdict, View,
};
use bandolier_net::memory::{Conditions, Connection, Dialer, Listener};
use bandolier_net::{Admission, Client, ClientTransport, Login, ServerConfig};
use bandolier_server::{DivergenceCause, GameMode, Record, Recorder, Replay, Service, back_up};
use bandolier_world::{Input, Steer, Vec2};

use crate::common::{Folder, Live, assert_same, bare, lasting};

struct Bandage;

impl Useable for Bandage {
    fn commit(&self, using: &mut UseContext<'_>) {
        using.signal("heal", 25.0);
        using.consume();
    }
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Dressings(u32);

impl Record for Dressings {
    const KIND: &str = "dressings";
    type Key = PlayerId;
}

/// Hurts whoever joins, heals and pays for each bandage used, drops loot, and meddles through every hook.
struct Clinic;

impl GameMode for Clinic {
    fn turn(&mut self, service: &mut Service) {
        let catalog = service.game().engine.catalog().clone();
        let item = |name| catalog.find(name).unwrap().into();
        for event in service.game().events().to_vec() {
            match (&event, event.actor().and_then(|player| service.game().body(player))) {
                (&Event::Joined { player, .. }, Some(body)) => {
                    service.edit(Edit::Give { player, item: item("Bandage"), count: 3 }).unwrap();
                    service.edit(Edit::Give { player, item: item("Smoke"), count: 1 }).unwrap();
                    service.edit(Edit::Hurt(Damage::new(body, TargetKind::Player, 45, Cause::Other))).unwrap();
                }
                (&Event::Signal { player, value, .. }, Some(body)) => {
                    service.apply(Input::Heal(body, value as u32)).unwrap();
                    service.edit(Edit::AddToGround { item: item("Beans"), count: 1, at: Vec3::Z * 30.0 }).unwrap();
                    service.records().update(&player, |count: &mut Dressings| count.0 += 1).unwrap();
                }
                _ => {}
            }
        }
        for login in service.server().pending_logins() {
            match &*login.login.name {
                "Late" if login.waited.0 < 30 => {}
                "Banned" => _ = service.server_mut().answer(login.connection, Admission::Refuse("not you".to_owned())),
                _ => _ = service.server_mut().answer(login.connection, Admission::Accept),
            }
        }
    }
}

impl Hooks for Clinic {
    fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>, _: &View<'_>) -> Verdict {
        if matches!(attempt, Attempt::Drop { .. }) { Verdict::Veto } else { Verdict::Allow }
    }

    fn damage(&mut self, damage: &mut Damage, _: &View<'_>) -> Verdict {
        damage.amount *= 2;
        Verdict::Allow
    }

    fn projectile_spawned(&mut self, _: &Player, projectile: &mut Projectile, _: &View<'_>) {
        projectile.flight.velocity *= 0.5;
    }
}

fn serve(folder: &Folder) -> (Service, Dialer) {
    let (mut setup, mut config) = (bare(), ServerConfig::default());
    setup.game.engine.add_useable("Consumeable", Bandage);
    config.manual_admission = true;
    let Live { store, mut game } = folder.open(setup);
    let recorder = Recorder::create_for(&folder.file("match"), &mut game, store.names()).unwrap();
    let listener = Listener::new(Conditions::default(), 1);
    let dialer = listener.dialer();
    (Service::from_parts(game, Some(store), Some(recorder), listener, config), dialer)
}

struct Patient(Client, Connection);

impl Patient {
    fn new(dialer: &Dialer, name: &str) -> Self {
        Self(Client::new(Login::new(name)), dialer.dial(Account::named(name)))
    }

    /// Walks, tries to drop things, and uses up its bandages and then its smoke.
    fn tick(&mut self) {
        self.1.receive(&mut self.0);
        if let Some(session) = self.0.session_mut() {
            let [bandage, smoke] = ["Bandage", "Smoke"].map(|name| session.catalog().find(name).unwrap());
            let next = if session.player().inventory().count(bandage) > 0 { bandage } else { smoke };
            session.steer(Steer::walk(Vec2::X));
            session.submit(match session.hand().map(|hand| hand.phase()) {
                None => Command::Equip(next.into()),
                Some(Phase::Idle) => Command::Primary,
                Some(_) => Command::Drop(smoke.into()),
            });
        }
        self.1.tick(&mut self.0);
    }
}

#[test]
fn a_turn_is_saved_with_the_tick_that_it_answers() {
    let folder = Folder::new();
    let (mut service, dialer) = serve(&folder);
    // They use their bandages on different ticks, so some fall on each phase of the saves.
    let mut patients = Vec::new();
    for tick in 0..320 {
        if tick < 4 {
            patients.push(Patient::new(&dialer, &tick.to_string()));
        }
        patients.iter_mut().for_each(Patient::tick);
        service.step(&mut Clinic);
        while service.store().unwrap().is_writing() {
            std::thread::yield_now();
        }
        let has_healed = service.game().events().iter().any(|event| matches!(event, Event::Signal { .. }));
        if has_healed && service.store().unwrap().unsaved(service.game()).0 == 0 {
            let copy = Folder::new();
            back_up(&folder.world(), &copy.world()).unwrap();
            let Live { mut store, game } = copy.open(bare());
            assert_same(&lasting(&game), &lasting(service.game()));
            let dressings: u32 = store.records().all::<Dressings>().values().map(|count| count.0).sum();
            assert_eq!(dressings as usize, game.engine.ground().len());
            return;
        }
    }
    panic!("no save fell on a tick with a dressing");
}

#[test]
fn a_match_with_a_mode_hooks_and_a_useable_verifies_without_any_of_them() {
    let folder = Folder::new();
    let (mut service, dialer) = serve(&folder);
    let mut patients = ["Ash", "Late", "Banned"].map(|name| Patient::new(&dialer, name));
    let mut events = Vec::new();
    for _ in 0..500 {
        patients.iter_mut().for_each(Patient::tick);
        service.step(&mut Clinic);
        events.extend_from_slice(service.game().events());
    }
    let health = [0, 1].map(|seat| service.game().character(PlayerId(seat)).unwrap().health);
    assert_eq!((health, service.game().engine.ground().len()), ([100 - 2 * 45 + 3 * 25; 2], 6));
    assert_eq!(events.iter().filter(|event| matches!(event, Event::Thrown { .. })).count(), 2);
    assert!(events.iter().any(|event| matches!(event, Event::Refused { reason: bandolier::Refusal::Vetoed, .. })));
    assert!(patients[2].0.ended().unwrap().to_string().contains("not you"));
    let end = lasting(service.game());
    service.close().unwrap();

    let (mut replay, mut replayed) = (Replay::open(&folder.file("match")).unwrap(), Vec::new());
    while replay.tick().unwrap().is_some() {
        replayed.extend_from_slice(replay.events());
    }
    assert_eq!((replay.divergence(), replayed == events), (None, true));
    assert_same(&lasting(replay.game().unwrap()), &end);
}

#[test]
fn a_direct_change_is_saved_and_is_not_taken_for_an_altered_recording() {
    let folder = Folder::new();
    let (mut service, _) = serve(&folder);
    let beans = service.game().engine.catalog().find("Beans").unwrap();
    service.game_mut().engine.add_to_ground(beans, 1, Vec3::X);
    service.step(&mut ());
    service.close().unwrap();

    let mut replay = Replay::open(&folder.file("match")).unwrap();
    while replay.tick().unwrap().is_some() {}
    assert_eq!(replay.divergence().map(|it| it.cause), Some(DivergenceCause::OwnCode));
    assert_eq!(folder.open(bare()).game.engine.ground().len(), 1);
}

#[test]
fn a_service_can_be_shared_between_threads() {
    let folder = Folder::new();
    let (mut service, _) = serve(&folder);
    std::thread::scope(|scope| scope.spawn(|| service.run_command("stop")).join().unwrap());
    assert!(std::thread::scope(|scope| scope.spawn(|| service.is_stopping()).join().unwrap()));
}
