//! Mirroring players, their hands and their clothes.

use bandolier::{Action, BodyId, Holding, Inventory, OpenStorage, Outfit, Phase, PlayerId, Tick};
use bevy::platform::collections::HashSet;
use bevy::prelude::*;

use super::Mirror;
use crate::entities::Mirrored;
use crate::{
    Aim, Body, Carrying, Dazzled, EntityMap, Garment, Health, HeldBy, HeldItem, HeldState, Holds, ItemType,
    LocalPlayer, LookingInto, Motion, Player, Target, Thrown, TickClock, ToBevy, Viewpoint, Wears, WornBy,
};

pub(crate) struct PlayerView<'a> {
    pub(crate) id: PlayerId,
    pub(crate) body: BodyId,
    pub(crate) name: Option<&'a str>,
    pub(crate) aim: bandolier::Vec3,
    pub(crate) outfit: &'a Outfit,
    pub(crate) holding: Option<Holding>,
    /// What a server tells only the player themselves.
    pub(crate) private: Option<(&'a Inventory, Option<&'a OpenStorage>, Dazzled)>,
}

impl<'a> PlayerView<'a> {
    pub(crate) fn of(player: &'a bandolier::Player, name: Option<&'a str>, now: Tick) -> Option<Self> {
        let dazzled = Dazzled { blindness: player.dazzle().blindness(now), ringing: player.dazzle().ringing(now) };
        Some(Self {
            id: player.id(),
            body: player.body()?,
            name,
            aim: player.aim(),
            outfit: player.outfit(),
            holding: player.hand().map(|hand| hand.holding()),
            private: Some((player.inventory(), player.open_storage(), dazzled)),
        })
    }
}

/// Takes what the plugin added off an entity of the game's own, whose player has left.
pub(crate) fn release(mut player: EntityCommands, map: &EntityMap) {
    player.try_remove::<(Player, Body, Carrying, LookingInto, Dazzled, Motion, Thrown)>();
    player.try_remove_if::<(Target, Health)>(|| !map.bodies_are_entities);
    player.queue_silenced(|mut player: EntityWorldMut| {
        if let Some(mut view) = player.get_mut::<Viewpoint>() {
            view.reset();
        }
        player.despawn_related::<Holds>().despawn_related::<Wears>();
    });
}

impl Mirror<'_> {
    /// Shows these players and no others. Call it before showing their bodies.
    pub(crate) fn players<'p>(&mut self, players: impl Iterator<Item = PlayerView<'p>>) {
        let mut seen = HashSet::new();
        for player in players {
            seen.insert(player.id);
            self.player(&player);
        }
        let is_local = |entity| self.ecs.get::<LocalPlayer>(entity).is_some();
        let left: Vec<_> = self.map.players.extract_if(|id, &mut it| !seen.contains(id) && !is_local(it)).collect();
        for (_, entity) in left {
            match self.ecs.get::<Body>(entity).filter(|_| self.ecs.get::<Mirrored>(entity).is_some()) {
                Some(body) => self.mark_body_gone(body.0),
                None => release(self.commands.entity(entity), self.map),
            }
        }
    }

    fn player(&mut self, player: &PlayerView) {
        let entity = self.map.player(player.id).unwrap_or_else(|| self.body(player.body));
        self.map.players.insert(player.id, entity);
        if self.map.body(player.body) != Some(entity) {
            // They have a new body, or a local player has taken over one that was mirrored.
            self.mark_body_gone(player.body);
            self.map.bodies.retain(|_, &mut known| known != entity);
            self.map.bodies.insert(player.body, entity);
        }
        if !self.exists(entity) {
            return;
        }
        self.set(entity, Body(player.body));
        if let Some(name) =
            player.name.filter(|&name| self.ecs.get::<Name>(entity).is_none_or(|it| it.as_str() != name))
        {
            self.commands.entity(entity).try_insert(Name::new(name.to_owned()));
        }
        if self.ecs.get::<LocalPlayer>(entity).is_none() {
            self.set(entity, Dir3::new(player.aim.to_bevy()).map(Aim).unwrap_or_default());
        } else if let Some((inventory, open, dazzled)) = player.private {
            self.set(entity, dazzled);
            self.open_chest(entity, open);
            if self.ecs.get::<Carrying>(entity).is_none_or(|carrying| carrying.0 != *inventory) {
                self.commands.entity(entity).try_insert(Carrying(inventory.clone()));
            }
        }
        self.set(entity, Player(player.id));
        self.hand(entity, player.id, player.holding);
        let worn = player.outfit.iter();
        let worn = worn.map(|(slot, it)| Garment { slot, item: it.item.clone(), skin: it.skin, mythic: it.mythic });
        self.garments(entity, worn.collect());
    }

    fn open_chest(&mut self, player: Entity, open: Option<&OpenStorage>) {
        let shown = self.ecs.get::<LookingInto>(player).map(|it| (it.chest, &it.contents));
        match open.and_then(|open| Some((self.map.body(open.body)?, &open.contents))) {
            wanted if wanted == shown => {}
            Some((chest, contents)) => {
                self.commands.entity(player).try_insert(LookingInto { chest, contents: contents.clone() });
            }
            None => _ = self.commands.entity(player).try_remove::<LookingInto>(),
        }
    }

    fn hand(&mut self, player: Entity, id: PlayerId, holding: Option<Holding>) {
        let mut held = self.ecs.get::<Holds>(player).map(|holds| **holds);
        let wanted = holding.map(|holding| ItemType(holding.item));
        if let Some(old) = held.take_if(|&mut held| self.ecs.get(held) != wanted.as_ref()) {
            self.commands.entity(old).try_despawn();
        }
        let Some(holding @ Holding { item, phase, .. }) = holding else { return };
        let held = held.unwrap_or_else(|| self.commands.spawn((Mirrored, ItemType(item), HeldBy(player))).id());
        let (old, length) = (self.ecs.get::<HeldItem>(held), holding.length(self.engine.catalog()));
        if old.is_none_or(|old| (old.phase, old.length) != (phase, length)) {
            let since = self.ecs.resource::<TickClock>().ticks();
            let is_cookable = self.engine.catalog()[item].throwable().is_some_and(|def| def.cookable);
            let lit_at = match phase {
                Phase::Using(Action::Cook(_) | Action::Swing(_)) if is_cookable => {
                    old.and_then(|old| old.lit_at).or(Some(since))
                }
                _ => None,
            };
            self.set(held, HeldItem { phase, since, length, lit_at });
        }

        let carried = self.engine.player(id).and_then(|player| player.inventory().get(player.hand()?.stack()));
        match (carried.map(|carried| &carried.stack.item), self.ecs.get::<HeldState>(held)) {
            (Some(item), shown) if shown.is_none_or(|shown| shown.0 != *item) => {
                self.commands.entity(held).try_insert(HeldState(item.clone()));
            }
            (None, Some(_)) => _ = self.commands.entity(held).try_remove::<HeldState>(),
            _ => {}
        }
    }

    pub(super) fn garments(&mut self, wearer: Entity, mut wanted: Vec<Garment>) {
        if !self.exists(wearer) {
            return;
        }
        for entity in self.ecs.get::<Wears>(wearer).into_iter().flat_map(|wears| wears.iter()) {
            match wanted.iter().position(|garment| self.ecs.get(entity) == Some(garment)) {
                Some(index) => drop(wanted.remove(index)),
                None => self.commands.entity(entity).try_despawn(),
            }
        }
        for garment in wanted {
            self.commands.spawn((Mirrored, ItemType(garment.item.id), garment, WornBy(wearer)));
        }
    }
}
