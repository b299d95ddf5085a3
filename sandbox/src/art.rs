//! Everything that is drawn, made in code: flat-shaded triangles with a colour each, and no textures.

pub(crate) mod bodies;
mod garments;
mod icon;
pub(crate) mod items;
pub(crate) mod landscape;
pub(crate) mod level;
mod model;
pub(crate) mod palette;
pub(crate) mod props;

use std::sync::Arc;

use bandolier::items::{ItemDef, Rgb};
use bandolier::{Item, skins::SkinId};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::{ecs::system::SystemParam, light::NotShadowCaster};
use bevy_bandolier::prelude::*;

pub(crate) use self::garments::SKINS;
pub(crate) use self::model::{Limb, Model};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Made>().add_systems(First, forget_old_items.run_if(resource_exists::<Simulation>));
}

/// A reload can change how any item looks.
fn forget_old_items(simulation: Res<Simulation>, mut made: ResMut<Made>, mut seen: Local<Option<Arc<Catalog>>>) {
    if seen.replace(simulation.catalog().clone()).is_some_and(|seen| !Arc::ptr_eq(&seen, simulation.catalog())) {
        made.items.clear();
        made.icons.clear();
    }
}

/// What tells one item's art from another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Look {
    pub(crate) item: ItemId,
    dye: Option<Rgb>,
    skin: Option<SkinId>,
}

impl Look {
    pub(crate) fn plain(item: ItemId) -> Self {
        Self { item, dye: None, skin: None }
    }

    pub(crate) fn of(item: &Item) -> Self {
        Self { dye: item.state.dye(), ..Self::plain(item.id) }
    }

    pub(crate) fn worn(garment: &Garment) -> Self {
        Self { skin: garment.skin, ..Self::of(&garment.item) }
    }

    fn color(self, def: &ItemDef) -> Srgba {
        palette::of(self.dye.unwrap_or(def.color))
    }
}

#[derive(Resource, Default)]
struct Made {
    materials: HashMap<([u8; 4], bool), Handle<StandardMaterial>>,
    two_sided: Option<Handle<StandardMaterial>>,
    items: HashMap<Look, Handle<Mesh>>,
    icons: HashMap<Look, Handle<Image>>,
}

/// Turns models into assets, each once.
#[derive(SystemParam)]
pub(crate) struct Art<'w> {
    made: ResMut<'w, Made>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    images: ResMut<'w, Assets<Image>>,
}

impl Art<'_> {
    pub(crate) fn mesh(&mut self, model: &Model) -> Mesh3d {
        Mesh3d(self.meshes.add(model.to_mesh()))
    }

    /// Shows a model's own colours, in light and shadow.
    pub(crate) fn matte(&mut self) -> MeshMaterial3d<StandardMaterial> {
        self.material(Srgba::WHITE, false)
    }

    /// The same from either side, as a level's triangles are solid from either side.
    pub(crate) fn two_sided(&mut self) -> MeshMaterial3d<StandardMaterial> {
        let material = || StandardMaterial { double_sided: true, cull_mode: None, ..matte(Srgba::WHITE) };
        MeshMaterial3d(self.made.two_sided.get_or_insert_with(|| self.materials.add(material())).clone())
    }

    /// Tints a model. One that `glows` ignores light and fog.
    pub(crate) fn material(&mut self, tint: Srgba, glows: bool) -> MeshMaterial3d<StandardMaterial> {
        let handle = self.made.materials.entry((tint.to_u8_array(), glows)).or_insert_with(|| {
            self.materials.add(StandardMaterial { unlit: glows, fog_enabled: !glows, ..matte(tint) })
        });
        MeshMaterial3d(handle.clone())
    }

    pub(crate) fn solid(&mut self, model: &Model) -> impl Bundle + use<> {
        (self.mesh(model), self.matte())
    }

    pub(crate) fn glowing(&mut self, model: &Model) -> impl Bundle + use<> {
        (self.mesh(model), self.material(Srgba::WHITE, true), NotShadowCaster)
    }

    /// An item at the size at which it is held, thrown or dropped, centred on its origin.
    pub(crate) fn item(&mut self, look: Look, catalog: &Catalog) -> impl Bundle + use<> {
        let mesh =
            self.made.items.entry(look).or_insert_with(|| self.meshes.add(items::model(look, catalog).to_mesh()));
        (Mesh3d(mesh.clone()), self.matte())
    }

    pub(crate) fn icon(&mut self, look: Look, catalog: &Catalog) -> ImageNode {
        let icon =
            self.made.icons.entry(look).or_insert_with(|| self.images.add(icon::draw(items::model(look, catalog))));
        ImageNode::new(icon.clone())
    }
}

fn matte(tint: Srgba) -> StandardMaterial {
    StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..Color::from(tint).into() }
}
