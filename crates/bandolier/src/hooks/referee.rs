//! The engine's only way to a game's hooks. It checks each answer, and logs it as a decision.

use super::{Answer, Attempt, DecisionLog, Hooks, Verdict, View};
use crate::blast::Exposure;
use crate::{Damage, Objection, Player, Projectile, Refusal};

pub(crate) struct Referee<'a> {
    pub(crate) hooks: &'a mut dyn Hooks,
    pub(crate) log: &'a mut DecisionLog,
}

impl Referee<'_> {
    pub(crate) fn reborrow(&mut self) -> Referee<'_> {
        Referee { hooks: self.hooks, log: self.log }
    }

    pub(crate) fn attempt(&mut self, player: &Player, attempt: &Attempt<'_>, view: &View<'_>) -> Result<(), Objection> {
        let is_vetoed = self.hooks.attempt(player, attempt, view) == Verdict::Veto;
        let live = is_vetoed.then(|| self.hooks.veto_reason().map_or(Answer::Veto, |it| Answer::Refused(it.into())));
        match self.log.decide(live) {
            Some(Answer::Veto) => Err(Refusal::Vetoed.into()),
            Some(Answer::Refused(objection)) => Err(objection),
            _ => Ok(()),
        }
    }

    pub(crate) fn edit_damage(&mut self, damage: &mut Damage, view: &View<'_>) -> Verdict {
        let mut edited = damage.clone();
        let verdict = self.hooks.damage(&mut edited, view);
        let edited = checked_damage(edited, damage, view);
        let live = match verdict {
            Verdict::Veto => Some(Answer::Veto),
            Verdict::Allow if edited != *damage => Some(Answer::Damage(Box::new(edited))),
            Verdict::Allow => None,
        };
        match self.log.decide(live) {
            Some(Answer::Veto) => return Verdict::Veto,
            Some(Answer::Damage(edited)) => *damage = checked_damage(*edited, damage, view),
            _ => {}
        }
        Verdict::Allow
    }

    pub(crate) fn edit_projectile(&mut self, thrower: &Player, projectile: &mut Projectile, view: &View<'_>) {
        let mut edited = projectile.clone();
        self.hooks.projectile_spawned(thrower, &mut edited, view);
        let edited = checked_projectile(edited, projectile);
        let live = (edited != *projectile).then(|| Answer::Projectile(Box::new(edited)));
        if let Some(Answer::Projectile(edited)) = self.log.decide(live) {
            *projectile = checked_projectile(*edited, projectile);
        }
    }
}

/// An edit without what a hook may not change, or has made meaningless.
fn checked_damage(edited: Damage, original: &Damage, view: &View<'_>) -> Damage {
    Damage {
        target: original.target,
        kind: original.kind,
        item: edited.item.filter(|&item| view.catalog().get(item).is_some()),
        exposure: edited.exposure.filter(Exposure::is_valid),
        ..edited
    }
}

fn checked_projectile(edited: Projectile, original: &Projectile) -> Projectile {
    let flight = if edited.flight.is_valid() { edited.flight } else { original.flight };
    let mut checked = Projectile { id: original.id, item: original.item, flight, ..edited };
    checked.make_blast_finite();
    checked
}
