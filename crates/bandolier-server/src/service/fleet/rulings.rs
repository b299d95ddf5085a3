//! Bans, mutes, admins and the whitelist, which hold in every world of a fleet.
//!
//! Each world keeps them in its records as any server does, so they hold while the database is away. A change goes out
//! with the next save, and the others hear of it at their next heartbeat.

use bandolier::Account;
use serde::{Deserialize, Serialize};

use super::Fleet;
use crate::backend::Ruling;
use crate::service::access::{AddressBan, Sanction, Standing, WhitelistIsOn};
use crate::{Record, Records, Service, Simulation};

/// One fact each, so that a mute in one world can't undo a ban that was made in another at the same moment.
///
/// Its serde names are stored in the database.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Decree {
    Ban(Account, Option<Sanction>),
    Mute(Account, Option<Sanction>),
    Admin(Account, bool),
    Whitelisted(Account, bool),
    AddressBan(String, Option<Sanction>),
    Whitelist(bool),
}

impl Decree {
    /// Those that turn one standing into another.
    pub(crate) fn between(account: Account, old: &Standing, new: &Standing) -> Vec<Self> {
        let Standing { is_admin, is_whitelisted, ban, mute } = new;
        let all = [
            (old.ban != *ban, Self::Ban(account, ban.clone())),
            (old.mute != *mute, Self::Mute(account, mute.clone())),
            (old.is_admin != *is_admin, Self::Admin(account, *is_admin)),
            (old.is_whitelisted != *is_whitelisted, Self::Whitelisted(account, *is_whitelisted)),
        ];
        all.into_iter().filter_map(|(has_changed, decree)| has_changed.then_some(decree)).collect()
    }

    fn to_ruling(&self) -> Ruling {
        let key = match self {
            Self::Ban(account, _) => format!("ban {account}"),
            Self::Mute(account, _) => format!("mute {account}"),
            Self::Admin(account, _) => format!("admin {account}"),
            Self::Whitelisted(account, _) => format!("whitelisted {account}"),
            Self::AddressBan(range, _) => format!("ban {range}"),
            Self::Whitelist(_) => "whitelist".to_owned(),
        };
        Ruling { key, value: serde_json::to_string(self).expect("a decree should have a form in JSON") }
    }

    fn apply(self, records: &mut Records) {
        let mut edit = |account, edit: &dyn Fn(&mut Standing)| _ = records.update(&account, edit);
        match self {
            Self::Ban(account, ban) => edit(account, &|it| it.ban.clone_from(&ban)),
            Self::Mute(account, mute) => edit(account, &|it| it.mute.clone_from(&mute)),
            Self::Admin(account, is_admin) => edit(account, &|it| it.is_admin = is_admin),
            Self::Whitelisted(account, is_on_it) => edit(account, &|it| it.is_whitelisted = is_on_it),
            Self::AddressBan(range, Some(ban)) => _ = records.put(&range, &AddressBan(ban)),
            Self::AddressBan(range, None) => records.remove::<AddressBan>(&range),
            Self::Whitelist(is_on) => _ = records.put(&(), &WhitelistIsOn(is_on)),
        }
    }
}

/// What a world file brings to a fleet. Whether the whitelist is on is left to the fleet, or it could shut everyone out.
pub(crate) fn of_world(records: &mut Records) -> Vec<Ruling> {
    let standings = records.all::<Standing>().into_iter();
    let standings = standings.flat_map(|(account, standing)| Decree::between(account, &Standing::default(), &standing));
    let ranges = records.all::<AddressBan>().into_iter().map(|(range, ban)| Decree::AddressBan(range, Some(ban.0)));
    standings.chain(ranges).map(|decree| decree.to_ruling()).collect()
}

/// A world's own copy may be old. The first heartbeat brings the fleet's.
pub(super) fn forget_all(records: &mut Records) {
    fn forget<R: Record>(records: &mut Records) {
        for key in records.all::<R>().keys() {
            records.remove::<R>(key);
        }
    }
    forget::<Standing>(records);
    forget::<AddressBan>(records);
    forget::<WhitelistIsOn>(records);
}

impl Fleet {
    pub(super) fn note_rulings_saved(&mut self, keys: Vec<String>) {
        for key in keys {
            self.unsaved_rulings.entry(key).and_modify(|count| *count -= 1);
        }
        self.unsaved_rulings.retain(|_, count| *count > 0);
    }
}

impl<G: Simulation> Service<G> {
    /// Passes on what has just been decided here.
    pub(in crate::service) fn share(&mut self, decree: &Decree) {
        let Some(link) = self.link_mut() else { return };
        let ruling = decree.to_ruling();
        link.extras.rulings.push(ruling.clone());
        *self.fleet.unsaved_rulings.entry(ruling.key).or_default() += 1;
    }

    pub(super) fn apply_ruling(&mut self, ruling: &Ruling) {
        // This server's own will be committed later, and so wins everywhere.
        if self.fleet.unsaved_rulings.contains_key(&ruling.key) {
            return;
        }
        match serde_json::from_str::<Decree>(&ruling.value) {
            Ok(decree) => decree.apply(self.records()),
            Err(error) => tracing::warn!("the fleet's ruling {:?} can't be read, and is ignored: {error}", ruling.key),
        }
    }
}
