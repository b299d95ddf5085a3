//! Systems that veto or edit what the rules are about to do.

use std::cell::RefCell;

use bandolier::{Attempt, Damage, Hooks, Player, Projectile, Verdict, View};
use bevy::ecs::error::ErrorContext;
use bevy::ecs::system::{RunSystemError, SystemIn};
use bevy::prelude::*;

use crate::EntityMap;

/// Adds hooks: read-only systems that the rules call in the middle of a tick.
///
/// They run in the order in which they were added, until one vetoes. They see the ECS as the last tick left it, and the
/// rules through their input's `view`: the [`Simulation`](crate::Simulation) is in use, and has only its catalog. Their
/// `Commands` are applied after the tick. A missing resource is an error, as in any system: wrap it in `If` to skip the
/// hook. On the client of a server none runs.
///
/// A body that came into the game in this very tick has no entity yet, and is given as `Entity::PLACEHOLDER`.
pub trait HookAppExt: sealed::Sealed {
    /// Adds a hook that can veto what a player is about to do: any [`Attempt`].
    fn add_attempt_hook<M>(
        &mut self,
        hook: impl IntoSystem<Attempting<'static>, Verdict, M, System: ReadOnlySystem>,
    ) -> &mut Self;

    /// Adds a hook that can edit or veto each damage.
    fn add_damage_hook<M>(
        &mut self,
        hook: impl IntoSystem<Damaging<'static>, Verdict, M, System: ReadOnlySystem>,
    ) -> &mut Self;

    /// Adds a hook that can edit a projectile before its first step.
    fn add_throw_hook<M>(
        &mut self,
        hook: impl IntoSystem<Throwing<'static>, (), M, System: ReadOnlySystem>,
    ) -> &mut Self;
}

/// The first parameter of an [attempt hook](HookAppExt::add_attempt_hook).
#[derive(Debug)]
#[non_exhaustive]
pub struct Attempting<'a> {
    /// Who is about to act.
    pub player: Entity,
    /// What they are about to do.
    pub attempt: Attempt<'a>,
    /// The rules' state at this moment: items, players, buildables and geometry.
    pub view: &'a View<'a>,
    reason: &'a RefCell<Option<String>>,
}

impl Attempting<'_> {
    /// A veto to return, with words for the player. They reach them as the
    /// [`refusal_message`](bandolier::Event::refusal_message).
    pub fn veto(&self, reason: impl Into<String>) -> Verdict {
        self.reason.replace(Some(reason.into()));
        Verdict::Veto
    }
}

/// The first parameter of a [damage hook](HookAppExt::add_damage_hook).
#[derive(Debug)]
#[non_exhaustive]
pub struct Damaging<'a> {
    /// Who or what is about to be hurt.
    pub target: Entity,
    /// The player who caused it, if they are still in the game.
    pub instigator: Option<Entity>,
    /// The damage, whose amount may be changed.
    pub damage: &'a mut Damage,
    /// The rules' state at this moment: items, players, buildables and geometry.
    pub view: &'a View<'a>,
}

/// The first parameter of a [throw hook](HookAppExt::add_throw_hook).
#[derive(Debug)]
#[non_exhaustive]
pub struct Throwing<'a> {
    /// Who threw it.
    pub thrower: Entity,
    /// The projectile, whose flight, fuse and blast may be changed.
    pub projectile: &'a mut Projectile,
    /// The rules' state at this moment: items, players, buildables and geometry.
    pub view: &'a View<'a>,
}

macro_rules! system_inputs {
    ($($input:ident),*) => {$(
        impl SystemInput for $input<'_> {
            type Param<'i> = $input<'i>;
            type Inner<'i> = $input<'i>;

            fn wrap(this: Self::Inner<'_>) -> Self::Param<'_> {
                this
            }
        }
    )*};
}

system_inputs!(Attempting, Damaging, Throwing);

type Hook<In, Out> = Box<dyn ReadOnlySystem<In = In, Out = Out>>;

#[derive(Resource, Default)]
pub(crate) struct HookSystems {
    attempts: Vec<Hook<Attempting<'static>, Verdict>>,
    damages: Vec<Hook<Damaging<'static>, Verdict>>,
    throws: Vec<Hook<Throwing<'static>, ()>>,
}

impl HookSystems {
    pub(crate) fn apply_deferred(&mut self, ecs: &mut World) {
        self.attempts.iter_mut().for_each(|hook| hook.apply_deferred(ecs));
        self.damages.iter_mut().for_each(|hook| hook.apply_deferred(ecs));
        self.throws.iter_mut().for_each(|hook| hook.apply_deferred(ecs));
    }
}

mod sealed {
    /// Keeps [`HookAppExt`](super::HookAppExt) open to more kinds of hook.
    pub trait Sealed {}

    impl Sealed for bevy::app::App {}
}

impl HookAppExt for App {
    fn add_attempt_hook<M>(
        &mut self,
        hook: impl IntoSystem<Attempting<'static>, Verdict, M, System: ReadOnlySystem>,
    ) -> &mut Self {
        add(self, IntoSystem::into_system(hook), |hooks| &mut hooks.attempts)
    }

    fn add_damage_hook<M>(
        &mut self,
        hook: impl IntoSystem<Damaging<'static>, Verdict, M, System: ReadOnlySystem>,
    ) -> &mut Self {
        add(self, IntoSystem::into_system(hook), |hooks| &mut hooks.damages)
    }

    fn add_throw_hook<M>(
        &mut self,
        hook: impl IntoSystem<Throwing<'static>, (), M, System: ReadOnlySystem>,
    ) -> &mut Self {
        add(self, IntoSystem::into_system(hook), |hooks| &mut hooks.throws)
    }
}

fn add<S: ReadOnlySystem>(
    app: &mut App,
    mut hook: S,
    list: impl FnOnce(&mut HookSystems) -> &mut Vec<Hook<S::In, S::Out>>,
) -> &mut App {
    hook.initialize(app.world_mut());
    list(&mut app.world_mut().get_resource_or_init()).push(Box::new(hook));
    app
}

/// The hook systems, as the rules call them.
pub(crate) struct EcsHooks<'a> {
    pub(crate) systems: &'a mut HookSystems,
    pub(crate) ecs: &'a World,
    /// The words of the last attempt's veto.
    pub(crate) reason: RefCell<Option<String>>,
}

impl EcsHooks<'_> {
    fn entity_of(&self, player: &Player) -> Entity {
        self.ecs.resource::<EntityMap>().player(player.id()).unwrap_or(Entity::PLACEHOLDER)
    }
}

impl Hooks for EcsHooks<'_> {
    fn attempt(&mut self, player: &Player, attempt: &Attempt<'_>, view: &View<'_>) -> Verdict {
        let (player, attempt, reason) = (self.entity_of(player), *attempt, &self.reason);
        first_veto(self.systems.attempts.iter_mut().filter_map(|hook| {
            reason.take();
            run(&mut **hook, Attempting { player, attempt, view, reason }, self.ecs)
        }))
    }

    fn veto_reason(&mut self) -> Option<String> {
        self.reason.take()
    }

    fn damage(&mut self, damage: &mut Damage, view: &View<'_>) -> Verdict {
        let map = self.ecs.resource::<EntityMap>();
        let target = map.body(damage.target).unwrap_or(Entity::PLACEHOLDER);
        let instigator = damage.instigator.and_then(|player| map.player(player));
        let hooks = self.systems.damages.iter_mut();
        first_veto(hooks.filter_map(|hook| run(&mut **hook, Damaging { target, instigator, damage, view }, self.ecs)))
    }

    fn projectile_spawned(&mut self, thrower: &Player, projectile: &mut Projectile, view: &View<'_>) {
        let thrower = self.entity_of(thrower);
        for hook in &mut self.systems.throws {
            run(&mut **hook, Throwing { thrower, projectile, view }, self.ecs);
        }
    }
}

fn first_veto(mut verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts.find(|&verdict| verdict == Verdict::Veto).unwrap_or(Verdict::Allow)
}

fn run<S: ReadOnlySystem + ?Sized>(hook: &mut S, input: SystemIn<'_, S>, ecs: &World) -> Option<S::Out> {
    match hook.run_readonly(input, ecs) {
        Ok(outcome) => return Some(outcome),
        Err(RunSystemError::Skipped(_)) => {}
        Err(RunSystemError::Failed(error)) => {
            ecs.fallback_error_handler()(
                error,
                ErrorContext::System { name: hook.name(), last_run: hook.get_last_run() },
            );
        }
    }
    None
}
