//! Places that transfer whoever walks into them.

use bandolier_world::Portal;
use serde::{Deserialize, Serialize};

use crate::{Record, RecordError, Records, Service, Simulation};

#[derive(Serialize, Deserialize)]
pub(crate) struct Portals(Vec<Portal>);

impl Record for Portals {
    const KIND: &'static str = "bandolier.portals";
    type Key = ();
}

pub(super) fn saved(records: &mut Records) -> Vec<Portal> {
    records.get(&()).map_or_else(Vec::new, |Portals(portals)| portals)
}

impl<G: Simulation> Service<G> {
    /// Replaces the world's portals, which are saved with it. They work only in a fleet.
    ///
    /// A living player whose feet enter one is [transferred](Self::transfer), or told why not. One who joins inside it, or
    /// was refused, has to step out first.
    ///
    /// # Errors
    ///
    /// If one has a number that is not finite.
    pub fn set_portals(&mut self, portals: Vec<Portal>) -> Result<(), RecordError> {
        if portals.is_empty() {
            self.records().remove::<Portals>(&());
        } else {
            self.records().put(&(), &Portals(portals.clone()))?;
        }
        if self.link().is_some() {
            self.fleet.portals = portals;
        }
        Ok(())
    }

    pub(in crate::service) fn watch_portals(&mut self) {
        if self.fleet.portals.is_empty() {
            return;
        }
        let (were_outside, mut entering) = (std::mem::take(&mut self.fleet.outside_portals), Vec::new());
        for (_, id) in self.server.players() {
            let body = self.game.engine().player(id).filter(|it| it.is_alive()).and_then(|it| it.body());
            let Some(feet) = body.and_then(|body| self.game.body(body)).map(|body| body.position) else { continue };
            match self.fleet.portals.iter().find(|portal| portal.contains(feet)) {
                Some(portal) if were_outside.contains(&id) => entering.push((id, portal.clone())),
                Some(_) => {}
                None => _ = self.fleet.outside_portals.insert(id),
            }
        }
        for (player, portal) in entering {
            if let Err(error) = self.transfer_to(player, &portal.world, portal.exit) {
                self.tell_refusal(player, &portal.world, &error);
            }
        }
    }
}
