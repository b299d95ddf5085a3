//! Draws a model into a small picture, so that an item's icon is the item itself.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use super::Model;
use super::palette::shade;

const SIDE: usize = 112;

pub(super) fn draw(model: Model) -> Image {
    // A model faces -Z. It is turned to the viewer, at +Z, and seen a little from above and from one side.
    let turn = Quat::from_rotation_x(0.35) * Quat::from_rotation_y(2.65);
    let model = model.placed(Transform::from_rotation(turn)).fitted(SIDE as f32 * 0.94);
    let light = Vec3::new(-0.4, 0.7, 0.6).normalize();
    let mut pixels = vec![(f32::MIN, [0; 4]); SIDE * SIDE];
    for facet in model.facets.iter().filter(|facet| facet.normal().z > 0.0) {
        let color = shade(facet.color, 0.8 + 0.45 * facet.normal().dot(light)).to_u8_array();
        let [a, b, c] = facet.corners.map(|corner| corner + SIDE as f32 / 2.0);
        let (min, max) = (a.min(b).min(c).as_uvec3(), a.max(b).max(c).as_uvec3().min(UVec3::splat(SIDE as u32 - 1)));
        for (x, y) in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| (x as usize, y as usize))) {
            let here = Vec2::new(x as f32, y as f32) + 0.5;
            let side = |from: Vec3, to: Vec3| (to - from).xy().perp_dot(here - from.xy());
            let weights = Vec3::new(side(b, c), side(c, a), side(a, b));
            let depth = weights.dot(Vec3::new(a.z, b.z, c.z)) / weights.element_sum();
            let pixel = &mut pixels[(SIDE - 1 - y) * SIDE + x];
            if weights.min_element() >= 0.0 && depth > pixel.0 {
                *pixel = (depth, color);
            }
        }
    }
    let size = Extent3d { width: SIDE as u32, height: SIDE as u32, depth_or_array_layers: 1 };
    let bytes = pixels.into_iter().flat_map(|(_, color)| color).collect();
    Image::new(size, TextureDimension::D2, bytes, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default())
}
