//! Reading the files that a map names.

use std::path::Path;

use bandolier_level::{ImportError, Level, Placement, Up};
use glam::Vec3;
use toml::Spanned;

use crate::scenario::error::Fault;
use crate::scenario::format::{self, File};
use crate::scenario::{Scenario, ScenarioError};

/// Metres of a level that may be under the flat ground, as foundations are, without a warning.
const FOUNDATIONS: f32 = 2.0;
/// Each warning costs a pass over the text, and more would only repeat themselves.
const MAX_WARNINGS: usize = 20;

impl Scenario {
    /// Reads the files of `[[level]]` and `[[terrain]]`, whose paths are relative to `folder`. Returns warnings to show.
    pub fn load_level(&mut self, folder: &Path) -> Result<Vec<ScenarioError>, ScenarioError> {
        if self.file.level_files().next().is_none() {
            return Ok(Vec::new());
        }
        let mut warnings = Vec::new();
        let level = import(&self.file, folder, &mut warnings).map_err(|fault| fault.locate(&self.text))?;
        warnings.extend(misfits(&self.file, &level));
        self.level = Some(level.into());
        Ok(warnings.into_iter().take(MAX_WARNINGS).map(|warning| warning.locate(&self.text)).collect())
    }
}

fn import(file: &File, folder: &Path, warnings: &mut Vec<Fault>) -> Result<Level, Fault> {
    // A map made on Windows has to open on the Linux server that it is copied to.
    let path = |name: &Spanned<String>| folder.join(name.get_ref().replace('\\', "/"));
    let mut builder = super::builder(file);
    for entry in &file.level {
        let about = |error: ImportError| Fault::at(&entry.file, error);
        for warning in builder.import_meshes(&path(&entry.file), placement(entry)).map_err(about)? {
            warnings.push(Fault::at(&entry.file, format_args!("{}: {warning}", entry.file.get_ref())));
        }
    }
    for entry in &file.terrain {
        let at = entry.at.map_or(Vec3::ZERO, |at| at.0);
        builder.import_terrain(&path(&entry.file), at, entry.size.0).map_err(|error| Fault::at(&entry.file, error))?;
    }
    Ok(builder.build())
}

fn placement(entry: &format::Level) -> Placement {
    let mut placement = Placement::default();
    placement.at = entry.at.map_or(Vec3::ZERO, |at| at.0);
    placement.yaw = entry.yaw.0;
    placement.scale = entry.scale.map(|scale| scale.0);
    placement.up = entry.up.map(|up| match up {
        format::Up::Y => Up::Y,
        format::Up::Z => Up::Z,
    });
    placement
}

/// Warnings about how the level and the rest of the file go together.
fn misfits(file: &File, level: &Level) -> Vec<Fault> {
    let (Some(first), mut warnings) = (file.level_files().next(), Vec::new()) else { return Vec::new() };
    let depth = level.bounds().map_or(0.0, |(min, _)| -min.y);
    if file.flat_ground.is_none() && depth > FOUNDATIONS {
        let cause =
            format_args!("the level goes {depth:.0} m under the flat ground; add `flat_ground = false` at the top");
        warnings.push(Fault::at(first, cause));
    }
    if file.spawn_points.is_empty() && level.spawn_points().is_empty() && file.player.is_empty() {
        let point = super::default_spawn_point(level).unwrap_or_default();
        let cause = format_args!("players will appear at {point:.1}; add `spawn_points`, or empties named Spawn");
        warnings.push(Fault::at(first, cause));
    }

    let has_boxes = file.blocks().next().is_some() || !file.buildable.is_empty();
    let is_over_nothing = |point: Vec3| {
        let has_floor = level.sweep(point + Vec3::Y, Vec3::NEG_Y, f32::MAX, 0.0).is_some();
        !(has_floor || has_boxes || level.has_flat_ground() || level.unburied(point).is_some())
    };
    for footing in file.footings().filter(|footing| is_over_nothing(footing.0)) {
        warnings
            .push(Fault::at(&footing.1, "there is nothing under this point, so whoever appears here falls and dies"));
    }
    for point in level.spawn_points().iter().filter(|&&point| file.spawn_points.is_empty() && is_over_nothing(point)) {
        warnings
            .push(Fault::at(first, format_args!("there is nothing under its spawn point at {point:.1}; move that")));
    }
    warnings
}
