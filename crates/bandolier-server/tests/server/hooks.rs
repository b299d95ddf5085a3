//! A service that runs under a game's own hooks.

use std::sync::atomic::{AtomicBool, Ordering};

use bandolier::{Account, Damage, Event, Hooks, TargetKind, Vec3, Verdict, View};
use bandolier_net::ServerConfig;
use bandolier_net::quic::{Identity, Listener};
use bandolier_server::{Recorder, RecordingError, Replay, Service, Summary};
use bandolier_world::Character;

use crate::common::{Folder, Live, bare};

/// Sets every damage to an amount, and a flag once it has.
struct Cushion<'a>(u32, &'a AtomicBool);

impl Hooks for Cushion<'_> {
    fn damage(&mut self, damage: &mut Damage, _: &View<'_>) -> Verdict {
        damage.amount = self.0;
        self.1.store(true, Ordering::Relaxed);
        Verdict::Allow
    }
}

#[test]
fn a_hooked_match_is_saved_and_shown_and_verifies_without_hooks_or_under_the_same_ones() {
    let (folder, mut setup, stop) = (Folder::new(), bare(), AtomicBool::new(false));
    let mut falling = Character::new(TargetKind::Player, Vec3::Y * 3.0);
    (falling.motion.velocity, falling.motion.grounded) = (Vec3::NEG_Y * 30.0, false);
    setup.game.enroll(Account::named("ash"), "Ash", falling);
    let Live { store, mut game } = folder.open(setup);
    let recorder = Recorder::create(&folder.file("match"), &mut game, store.names()).unwrap();
    game.join(Account::named("ash"), "Ash");
    let listener = Listener::bind(([127, 0, 0, 1], 0).into(), &Identity::from_seed([1; 32])).unwrap();
    let service = Service::new(game, store, Some(recorder), listener, ServerConfig::default());
    service.run_with(&stop, &mut Cushion(3, &stop)).unwrap();
    assert_eq!(Summary::read(&folder.world()).unwrap().players[0].health, Some(97));

    let play = |amount: Option<u32>| -> Result<_, RecordingError> {
        let (mut replay, mut amounts) = (Replay::open(&folder.file("match"))?, Vec::new());
        while match amount {
            Some(amount) => replay.tick_with(&mut Cushion(amount, &stop))?.is_some(),
            None => replay.tick()?.is_some(),
        } {
            amounts.extend(replay.events().iter().filter_map(|event| match event {
                Event::Damaged(damage) => Some(damage.amount),
                _ => None,
            }));
        }
        Ok((amounts, replay.divergence().map(|it| it.cause)))
    };
    assert_eq!(play(Some(3)).unwrap(), (vec![3], None));
    assert_eq!(play(None).unwrap(), (vec![3], None));
    assert!(matches!(play(Some(4)), Err(RecordingError::Differs { .. })));
}
