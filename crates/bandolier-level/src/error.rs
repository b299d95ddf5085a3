//! Why something can't be part of a level.

use glam::Vec3;

use crate::{MAX_COORDINATE, MAX_HEIGHTS, MAX_SPAWN_POINTS, MAX_TERRAINS, MAX_TRIANGLES};

/// Why a level can't be made, or read from its stored form.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LevelError {
    /// There would be more than [`MAX_TRIANGLES`].
    #[error("a level can have {MAX_TRIANGLES} triangles, and this would make {0}; decimate its meshes")]
    TooManyTriangles(u64),
    /// There would be more than [`MAX_HEIGHTS`].
    #[error("a level's terrains can have {MAX_HEIGHTS} pixels, and this would make {0}; scale the picture down")]
    TooManyHeights(u64),
    /// There would be more than [`MAX_TERRAINS`].
    #[error("a level can have {MAX_TERRAINS} terrains; join some of them")]
    TooManyTerrains,
    /// There would be more than [`MAX_SPAWN_POINTS`].
    #[error("a level can have {MAX_SPAWN_POINTS} spawn points")]
    TooManySpawnPoints,
    /// A point is beyond [`MAX_COORDINATE`].
    #[error("it reaches {0:.0}, and the world ends {MAX_COORDINATE} m from the origin")]
    OutOfRange(Vec3),
    /// A terrain's size and its number of heights don't make a grid.
    #[error("{0}")]
    BadTerrain(&'static str),
    /// The bytes are not a level's stored form.
    #[error("the stored level is damaged: {0}")]
    Damaged(&'static str),
    /// The bytes are a level in this newer format.
    #[error("the level is stored in format {0}, which needs a newer release")]
    NewerFormat(u8),
}
