//! A heap of coloured triangles, and the few shapes that everything is built from.

use std::f32::consts::TAU;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;

use super::palette::shade;

/// A part of a figure that moves as one. A figure faces -Z, so its right is +X.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Limb {
    #[default]
    Torso,
    Head,
    LeftArm,
    RightArm,
    LeftLeg,
    RightLeg,
}

impl Limb {
    pub(crate) const ALL: [Self; 6] =
        [Self::Torso, Self::Head, Self::LeftArm, Self::RightArm, Self::LeftLeg, Self::RightLeg];

    /// The joint that it turns about, from the point between the feet.
    pub(crate) fn pivot(self) -> Vec3 {
        match self {
            Self::Torso => Vec3::Y * 0.85,
            Self::Head => Vec3::Y * 1.5,
            Self::LeftArm => Vec3::new(-0.38, 1.4, 0.0),
            Self::RightArm => Vec3::new(0.38, 1.4, 0.0),
            Self::LeftLeg => Vec3::new(-0.14, 0.85, 0.0),
            Self::RightLeg => Vec3::new(0.14, 0.85, 0.0),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Facet {
    /// Anticlockwise, seen from outside.
    pub(crate) corners: [Vec3; 3],
    pub(crate) color: Srgba,
    limb: Limb,
}

impl Facet {
    pub(crate) fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize_or(Vec3::Y)
    }

    pub(crate) fn center(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / 3.0
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    pub(crate) facets: Vec<Facet>,
    limb: Limb,
}

impl Model {
    pub(crate) fn new(build: impl FnOnce(&mut Self)) -> Self {
        let mut model = Self::default();
        build(&mut model);
        model
    }

    /// Puts the shapes that follow on this limb.
    pub(crate) fn on(&mut self, limb: Limb) -> &mut Self {
        self.limb = limb;
        self
    }

    /// Builds something at -1 and at 1.
    pub(crate) fn both(&mut self, build: impl Fn(&mut Self, f32)) {
        [-1.0, 1.0].into_iter().for_each(|side| build(self, side));
    }

    /// Builds something on each arm, given the X of its middle.
    pub(crate) fn arms(&mut self, build: impl Fn(&mut Self, f32)) {
        [Limb::LeftArm, Limb::RightArm].into_iter().for_each(|limb| build(self.on(limb), limb.pivot().x));
    }

    /// Builds something on each leg, given the X of its middle.
    pub(crate) fn legs(&mut self, build: impl Fn(&mut Self, f32)) {
        [Limb::LeftLeg, Limb::RightLeg].into_iter().for_each(|limb| build(self.on(limb), limb.pivot().x));
    }

    pub(crate) fn triangle(&mut self, color: Srgba, corners: [Vec3; 3]) {
        self.facets.push(Facet { corners, color, limb: self.limb });
    }

    pub(crate) fn cuboid(&mut self, color: Srgba, at: impl Into<Vec3>, size: impl Into<Vec3>) {
        let half = size.into() / 2.0;
        let outline = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)].map(Vec2::from);
        self.loft(color, at.into(), &outline, &[half.with_y(-half.y), half]);
    }

    /// A box with its edges taken off.
    pub(crate) fn padded(&mut self, color: Srgba, at: impl Into<Vec3>, size: impl Into<Vec3>) {
        let half = size.into() / 2.0;
        let bevel = half.min_element() * 0.28;
        let (inner, Vec3 { x, z, .. }) = (half - bevel, (half - bevel) / half);
        let outline = [(x, 1.0), (1.0, z), (1.0, -z), (x, -1.0), (-x, -1.0), (-1.0, -z), (-1.0, z), (-x, 1.0)];
        let rings = [inner.with_y(-half.y), half.with_y(-inner.y), half.with_y(inner.y), inner.with_y(half.y)];
        self.loft(color, at.into(), &outline.map(Vec2::from), &rings);
    }

    /// A shape turned about the vertical, from its height and radius at each step upwards.
    pub(crate) fn lathe(&mut self, color: Srgba, at: impl Into<Vec3>, sides: u8, profile: &[(f32, f32)]) {
        let angles = (0..sides).map(|side| -TAU * (f32::from(side) + 0.5) / f32::from(sides));
        let rings: Vec<_> = profile.iter().map(|&(y, radius)| Vec3::new(radius, y, radius)).collect();
        self.loft(color, at.into(), &angles.map(Vec2::from_angle).collect::<Vec<_>>(), &rings);
    }

    pub(crate) fn ball(&mut self, color: Srgba, at: impl Into<Vec3>, radii: impl Into<Vec3>) {
        let profile = [(-1.0, 0.3), (-0.6, 0.82), (0.0, 1.0), (0.6, 0.82), (1.0, 0.3)];
        let place = Transform::from_translation(at.into()).with_scale(radii.into());
        self.nest(place, |ball| ball.lathe(color, Vec3::ZERO, 7, &profile));
    }

    /// A cylinder that lies along `axis`.
    pub(crate) fn disc(&mut self, color: Srgba, at: impl Into<Vec3>, axis: Vec3, radius: f32, length: f32) {
        let place = Transform::from_translation(at.into()).with_rotation(Quat::from_rotation_arc(Vec3::Y, axis));
        self.nest(place, |disc| disc.lathe(color, Vec3::ZERO, 8, &[(-length / 2.0, radius), (length / 2.0, radius)]));
    }

    /// Builds something in a frame of its own.
    pub(crate) fn nest(&mut self, place: Transform, build: impl FnOnce(&mut Self)) {
        let first = self.facets.len();
        build(self);
        for facet in &mut self.facets[first..] {
            facet.corners = facet.corners.map(|corner| place * corner);
        }
    }

    pub(crate) fn placed(mut self, place: Transform) -> Self {
        Self::new(|model| model.nest(place, |model| model.facets.append(&mut self.facets)))
    }

    /// Centred on the origin, with its longest side this long.
    pub(crate) fn fitted(self, length: f32) -> Self {
        let corners = || self.facets.iter().flat_map(|facet| facet.corners);
        let (min, max) = (corners().fold(Vec3::MAX, Vec3::min), corners().fold(Vec3::MIN, Vec3::max));
        let scale = length / (max - min).max_element();
        self.placed(Transform::from_translation(-min.midpoint(max) * scale).with_scale(Vec3::splat(scale)))
    }

    /// One limb, with its pivot at the origin.
    pub(crate) fn limb(&self, limb: Limb) -> Self {
        let facets = self.facets.iter().filter(|facet| facet.limb == limb).copied().collect();
        Self { facets, limb }.placed(Transform::from_translation(-limb.pivot()))
    }

    /// Varies each facet's shade by up to `amount`, the same way each time.
    pub(crate) fn mottle(&mut self, amount: f32) {
        let mut random = fastrand::Rng::with_seed(1);
        for facet in &mut self.facets {
            facet.color = shade(facet.color, 1.0 + amount * (random.f32() * 2.0 - 1.0));
        }
    }

    /// Cuts the facets of one colour into pieces no longer than `grain`, and paints each by where it is.
    pub(crate) fn pattern(&mut self, color: Srgba, grain: f32, paint: impl Fn(Vec3) -> Srgba) {
        let mut uncut: Vec<_> = self.facets.extract_if(.., |facet| facet.color == color).collect();
        while let Some(mut facet) = uncut.pop() {
            let edge = |from: usize| facet.corners[from].distance(facet.corners[(from + 1) % 3]);
            let longest = (0..3).max_by(|&a, &b| edge(a).total_cmp(&edge(b))).unwrap_or(0);
            if edge(longest) <= grain {
                self.facets.push(Facet { color: paint(facet.center()), ..facet });
                continue;
            }
            facet.corners.rotate_left(longest);
            let [a, b, c] = facet.corners;
            uncut.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]].map(|corners| Facet { corners, ..facet }));
        }
    }

    pub(crate) fn to_mesh(&self) -> Mesh {
        let positions: Vec<_> = self.facets.iter().flat_map(|facet| facet.corners).collect();
        let normals: Vec<_> = self.facets.iter().flat_map(|facet| [facet.normal(); 3]).collect();
        let colors: Vec<_> =
            self.facets.iter().flat_map(|facet| [LinearRgba::from(facet.color).to_vec4(); 3]).collect();
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
    }

    /// Skins a stack of rings and caps both ends. A ring is the outline's scale in X and Z, at a height of Y.
    fn loft(&mut self, color: Srgba, at: Vec3, outline: &[Vec2], rings: &[Vec3]) {
        let point = |ring: Vec3, index: usize| {
            let corner = outline[index % outline.len()];
            at + ring * Vec3::new(corner.x, 1.0, corner.y)
        };
        for (&low, &high) in rings.iter().zip(&rings[1..]) {
            for index in 0..outline.len() {
                self.triangle(color, [point(low, index), point(low, index + 1), point(high, index + 1)]);
                self.triangle(color, [point(low, index), point(high, index + 1), point(high, index)]);
            }
        }
        let (bottom, top) = (rings[0], rings[rings.len() - 1]);
        for index in 1..outline.len() - 1 {
            self.triangle(color, [point(bottom, 0), point(bottom, index + 1), point(bottom, index)]);
            self.triangle(color, [point(top, 0), point(top, index), point(top, index + 1)]);
        }
    }
}
