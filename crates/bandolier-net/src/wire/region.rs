//! The squares into which the world is cut for deciding who hears of what.

use bandolier::support::floor;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A client sees this many regions on each side of its own.
pub(crate) const VIEW_RADIUS: i32 = 2;
/// The share of a region's width by which something must leave it to count as gone, so that pacing an edge is free.
const HYSTERESIS: f32 = 1.0 / 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Region {
    /// Holds what is too large for one square. Every client sees it.
    Everywhere,
    Square(i16, i16),
}

impl Region {
    pub(crate) fn at(point: Vec3, width: f32) -> Self {
        let index = |coordinate: f32| floor(coordinate / width).clamp(-32_000, 32_000) as i16;
        Self::Square(index(point.x), index(point.z))
    }

    /// The region of something that was in this one and is now at `point`.
    pub(crate) fn following(self, point: Vec3, width: f32) -> Self {
        let near =
            |index: i16, coordinate: f32| (coordinate / width - f32::from(index) - 0.5).abs() <= 0.5 + HYSTERESIS;
        match self {
            Self::Square(x, z) if near(x, point.x) && near(z, point.z) => self,
            _ => Self::at(point, width),
        }
    }

    /// Whether a client whose view is centred here sees `other`.
    pub(crate) fn sees(self, other: Self) -> bool {
        let near = |a: i16, b: i16| (i32::from(a) - i32::from(b)).abs() <= VIEW_RADIUS;
        match (self, other) {
            (Self::Square(x, z), Self::Square(other_x, other_z)) => near(x, other_x) && near(z, other_z),
            (_, other) => other == Self::Everywhere,
        }
    }

    /// Every region that this one [`sees`](Self::sees).
    pub(crate) fn view(self) -> impl Iterator<Item = Self> {
        let around = |index: i16| (-VIEW_RADIUS..=VIEW_RADIUS).map(move |offset| index + offset as i16);
        let center = if let Self::Square(x, z) = self { Some((x, z)) } else { None };
        let squares = center
            .into_iter()
            .flat_map(move |(x, z)| around(x).flat_map(move |x| around(z).map(move |z| Self::Square(x, z))));
        [Self::Everywhere].into_iter().chain(squares)
    }
}
