//! A game's own code on the server.

use bandolier::{Attempt, Damage, Hooks, Player, Projectile, Verdict, View};
use bandolier_world::Game;

use crate::{Service, Simulation};

/// What a server does beyond simulating: scores, rewards, chat, and who may join.
///
/// It is outside the simulation, so it may use clocks, randomness and the network. What it does through
/// [`Service::edit`] and [`Service::apply`] is recorded, as are its verdicts as [`Hooks`], so a replay doesn't need it.
///
/// ```
/// use bandolier::{Event, Hooks, UseContext, Useable};
/// use bandolier_server::{GameMode, Service, ServiceConfig};
/// use bandolier_world::{Game, Input};
///
/// struct Bandage;
///
/// impl Useable for Bandage {
///     fn commit(&self, using: &mut UseContext<'_>) {
///         using.signal("heal", using.def().number("Heal_Amount").unwrap_or(0.0));
///         using.consume();
///     }
/// }
///
/// struct FirstAid;
///
/// impl Hooks for FirstAid {}
///
/// impl GameMode for FirstAid {
///     fn turn(&mut self, service: &mut Service) {
///         for event in service.game().engine.events().to_vec() {
///             if let Event::Signal { player, value, .. } = event
///                 && let Some(body) = service.game().body(player)
///             {
///                 _ = service.apply(Input::Heal(body, value as u32));
///             }
///         }
///     }
/// }
///
/// fn serve(mut game: Game) -> Result<(), Box<dyn std::error::Error>> {
///     // The name is the `Useable` of the starter pack's Bandage, spelt as its file has it.
///     assert_eq!(game.engine.add_useable("Consumeable", Bandage), 1);
///     let service = Service::open(game, ServiceConfig::new("clinic.world"))?;
///     Ok(service.run_mode(bandolier_server::stop_on_signals()?, &mut FirstAid)?)
/// }
/// ```
pub trait GameMode<G: Simulation = Game>: Hooks {
    /// Runs after every tick. That tick and all that this does are saved in one transaction: a crash keeps both or neither.
    fn turn(&mut self, service: &mut Service<G>);
}

impl<G: Simulation> GameMode<G> for () {
    fn turn(&mut self, _: &mut Service<G>) {}
}

pub(super) struct HooksOnly<'a>(pub(super) &'a mut dyn Hooks);

impl<G: Simulation> GameMode<G> for HooksOnly<'_> {
    fn turn(&mut self, _: &mut Service<G>) {}
}

#[deny(clippy::missing_trait_methods)]
impl Hooks for HooksOnly<'_> {
    fn attempt(&mut self, player: &Player, attempt: &Attempt<'_>, view: &View<'_>) -> Verdict {
        self.0.attempt(player, attempt, view)
    }

    fn veto_reason(&mut self) -> Option<String> {
        self.0.veto_reason()
    }

    fn damage(&mut self, damage: &mut Damage, view: &View<'_>) -> Verdict {
        self.0.damage(damage, view)
    }

    fn projectile_spawned(&mut self, thrower: &Player, projectile: &mut Projectile, view: &View<'_>) {
        self.0.projectile_spawned(thrower, projectile, view);
    }
}
