//! A file's ground: `flat_ground`, `[[level]]` and `[[terrain]]`.

#[cfg(feature = "import")]
mod import;

use std::path::Path;
use std::sync::Arc;

use bandolier_level::{Capsule, Level, LevelBuilder};
use glam::Vec3;

use super::Scenario;
use super::error::Fault;
use super::format::File;

impl Scenario {
    /// The same scenario on a level that was made in code, in place of the ground that its file asks for.
    #[must_use]
    pub fn with_level(self, level: impl Into<Arc<Level>>) -> Self {
        Self { level: Some(level.into()), ..self }
    }

    /// If a path is named like a glTF, GLB or OBJ file, a map of that alone, with the built-in map's kit.
    ///
    /// It has yet to be loaded, from the path's folder.
    pub fn of_level_file(path: &Path) -> Option<Self> {
        path.extension().filter(|it| ["glb", "gltf", "obj"].iter().any(|known| it.eq_ignore_ascii_case(known)))?;
        let playground = Self::playground();
        let kit = playground.text.rfind("[kit]").map_or("", |start| &playground.text[start..]);
        let name = toml::Value::from(path.file_name()?.to_str()?);
        let text = format!("flat_ground = false\nskip_missing_items = true\n\n[[level]]\nfile = {name}\n\n{kit}");
        Self::parse(&text).ok()
    }

    pub(super) fn level(&self) -> Result<Option<Arc<Level>>, Fault> {
        if self.level.is_some() {
            return Ok(self.level.clone());
        }
        if let Some(name) = self.file.level_files().next() {
            return Err(Fault::at(name, "this file has not been read: call `load_level`, from the `import` feature"));
        }
        Ok((!self.file.has_flat_ground()).then(|| Arc::new(builder(&self.file).build())))
    }
}

/// A level with none of the file's meshes or terrains yet.
fn builder(file: &File) -> LevelBuilder {
    let mut builder = LevelBuilder::new();
    builder.set_flat_ground(file.has_flat_ground());
    let boxes = file.blocks().map(|(_, block)| block.at.0).chain(file.buildable.iter().map(|it| it.at.0));
    for center in boxes {
        builder.reach_down_to(center.y);
    }
    builder
}

/// Where players appear on a level that marks no place, unless the origin will do.
pub(super) fn default_spawn_point(level: &Level) -> Option<Vec3> {
    if level.has_flat_ground() && level.has_room(&Capsule::HUMAN, Vec3::ZERO) {
        None
    } else {
        level.middle_footing(&Capsule::HUMAN)
    }
}
