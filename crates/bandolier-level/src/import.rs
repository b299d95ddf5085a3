//! Reading level files into a [`LevelBuilder`].
//!
//! Each format is turned into a [`Model`]: triangles and spawn points in the file's own units. Placing those, and
//! noticing that they are in centimetres or lie on their side, is the same for all.

mod gltf;
mod height_map;
mod model;
mod names;
mod obj;

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat3, DVec3, Vec3};

use self::model::Model;
use crate::{LevelBuilder, LevelError};

/// The most that is read of a level file, and of its buffers together: 1 GiB.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Where a file's contents go. They are stood upright, scaled, turned and moved, in that order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Where the file's origin goes.
    pub at: Vec3,
    /// Radians about the vertical, anticlockwise seen from above.
    pub yaw: f32,
    /// Metres for each of the file's units. Without it that is 1, and a file that looks too large gets a warning.
    pub scale: Option<f32>,
    /// The file's vertical. Without it that is Y, and a file that seems to lie on its side gets a warning.
    pub up: Option<Up>,
}

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// As in glTF, and in the world.
    Y,
    /// As inside Blender and 3ds Max.
    Z,
}

/// Why a level file can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct ImportError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it, and what to do about that.
    pub cause: String,
}

/// Something about a file that was read which its owner should hear.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// This many triangles have no area or are not finite.
    Skipped(usize),
    /// It is this large, and so are its smallest features.
    Centimetres(Vec3),
    /// It is lowest along Z, and its floors seem to face that way.
    ZUp,
    /// None of its meshes is solid.
    NothingSolid,
}

/// What is wrong with a file, in words.
struct Cause(String);

impl LevelBuilder {
    /// Adds the meshes and spawn points of a `.glb`, `.gltf` or `.obj` file.
    ///
    /// The only other files that are opened are a glTF's `.bin` buffers, in its own folder or below.
    pub fn import_meshes(&mut self, path: &Path, placement: Placement) -> Result<Vec<Warning>, ImportError> {
        let mut import = || {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            let model = match extension.to_str() {
                Some("glb" | "gltf") => gltf::read(&read_file(path)?, path, self)?,
                Some("obj") => obj::read(&read_file(path)?, self)?,
                Some("png") => return Err("this is a height map, so it belongs in a `[[terrain]]`".into()),
                _ => return Err("a level is a .glb, .gltf or .obj file; export it as glTF 2.0".into()),
            };
            self.add_model(&model, placement)
        };
        import().map_err(|Cause(cause)| ImportError { path: path.to_owned(), cause })
    }

    /// Adds a grey PNG as a [`Terrain`](crate::Terrain) with this corner and size.
    pub fn import_terrain(&mut self, path: &Path, at: Vec3, size: Vec3) -> Result<(), ImportError> {
        let mut import = || {
            let terrain = height_map::read(&read_file(path)?, at, size, self)?;
            Ok(self.add_terrain(terrain)?)
        };
        import().map_err(|Cause(cause)| ImportError { path: path.to_owned(), cause })
    }

    fn add_model(&mut self, model: &Model, placement: Placement) -> Result<Vec<Warning>, Cause> {
        if placement.scale.is_some_and(|scale| !(scale > 0.0 && scale.is_finite())) {
            return Err("`scale` must be above 0".into());
        }
        let explain = |error| match error {
            LevelError::OutOfRange(_) if placement.scale.is_none() => {
                Cause(format!("{error}; if it is in centimetres, add `scale = 0.01`"))
            }
            LevelError::OutOfRange(_) => Cause(format!("{error}; check `scale` and `at`")),
            _ => error.into(),
        };
        let transform = placement.transform();
        let place = |point: Vec3| transform.transform_point3(point.as_dvec3()).as_vec3();
        let skipped_before = self.skipped();
        for &(surface, corners) in &model.triangles {
            self.add_triangle(surface, corners.map(place)).map_err(explain)?;
        }
        for &point in &model.spawn_points {
            self.add_spawn_point(place(point)).map_err(explain)?;
        }

        let skipped = self.skipped() - skipped_before;
        if model.triangles.is_empty() {
            return Err("it has no triangles; export it again with its meshes selected and visible".into());
        } else if skipped == model.triangles.len() {
            return Err(Cause(format!("none of its {skipped} triangles is finite and has an area; check its scale")));
        }
        let warnings = [
            (skipped > 0).then_some(Warning::Skipped(skipped)),
            (!model.triangles.iter().any(|(surface, _)| surface.solid)).then_some(Warning::NothingSolid),
            placement.scale.is_none().then(|| model.size_if_in_centimetres()).flatten().map(Warning::Centimetres),
            (placement.up.is_none() && model.looks_z_up()).then_some(Warning::ZUp),
        ];
        Ok(warnings.into_iter().flatten().collect())
    }
}

impl Placement {
    fn transform(self) -> DAffine3 {
        let upright = match self.up {
            Some(Up::Z) => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
            Some(Up::Y) | None => DMat3::IDENTITY,
        };
        let (sin, cos) = libm::sincos(self.yaw.into());
        let turn = DMat3::from_cols(DVec3::new(cos, 0.0, -sin), DVec3::Y, DVec3::new(sin, 0.0, cos));
        DAffine3::from_mat3_translation(turn * upright * f64::from(self.scale.unwrap_or(1.0)), self.at.as_dvec3())
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Skipped(1) => write!(f, "skipped 1 triangle that has no area or is not finite"),
            Self::Skipped(count) => write!(f, "skipped {count} triangles that have no area or are not finite"),
            Self::Centimetres(Vec3 { x, y, z }) => write!(
                f,
                "it is {x:.0} × {y:.0} × {z:.0} m with no small detail, so it may be in centimetres; add \
                 `scale = 0.01`, or `scale = 1` if it is right"
            ),
            Self::ZUp => write!(
                f,
                "it seems to lie on its side, with Z up; add `up = \"z\"` or export it with +Y up, or add `up = \"y\"` \
                 if it is right"
            ),
            Self::NothingSolid => write!(f, "every mesh is named as visual only, so nothing in it is solid"),
        }
    }
}

impl From<&str> for Cause {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<LevelError> for Cause {
    fn from(error: LevelError) -> Self {
        Self(error.to_string())
    }
}

impl Cause {
    fn damaged(what: impl fmt::Display) -> Self {
        Self(format!("it is damaged: {what}; export or copy it again"))
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>, Cause> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => "there is no such file; paths are relative to the file that names them".into(),
        _ => Cause(format!("it can't be read: {error}")),
    };
    // Asked before opening, because opening a pipe would wait for a writer.
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err("it is a folder or a device; name a file".into());
    } else if metadata.len() == 0 {
        return Err("it is empty; export or copy it again".into());
    } else if metadata.len() > MAX_FILE_BYTES {
        return Err("it is larger than 1 GiB; export it without textures".into());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is only a Git LFS pointer; run `git lfs pull`".into());
    }
    Ok(bytes)
}
