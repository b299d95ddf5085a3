//! Wavefront OBJ. Its material libraries are never opened.

use std::borrow::Cow;

use earcut::Earcut;
use glam::{Vec3, Vec3Swizzles};

use super::Cause;
use super::model::Model;
use super::names::{LEFT_OUT, Names};
use crate::{LevelBuilder, MAX_TRIANGLES, Surface};

/// Cutting a polygon into triangles can take the square of this.
const MAX_CORNERS: usize = 1024;

pub(super) fn read(bytes: &[u8], builder: &LevelBuilder) -> Result<Model, Cause> {
    let text = geometry_only(&encoding_rs::UTF_8.decode(bytes).0, builder)?;
    let mut unread = text.as_bytes();
    let loaded = tobj::load_obj_buf(&mut unread, &tobj::LoadOptions::default(), |_| Ok(Default::default()));
    let (objects, _) = loaded.map_err(|error| {
        let line = text[..text.len() - unread.len()].lines().count();
        Cause::damaged(match error {
            tobj::LoadError::PositionParseError => format!("line {line} needs three numbers, with decimal points"),
            tobj::LoadError::FaceParseError => format!("line {line} needs the numbers of vertices"),
            tobj::LoadError::FaceVertexOutOfBounds => {
                format!("a face up to line {line} has a vertex that is not there")
            }
            other => format!("{other} in line {line}"),
        })
    })?;

    let (names, mut model) = (Names::new(objects.iter().map(|object| object.name.as_str())), Model::default());
    for tobj::Model { name, mesh } in &objects {
        // Blender may call an object `Object_Mesh`, so the suffix can be before the last underscore.
        let surface = names.surface(name).or_else(|| names.surface(name.rsplit_once('_')?.0).filter(|it| !it.visible));
        let surface = surface.unwrap_or(Surface::SOLID);
        if surface == LEFT_OUT {
            continue;
        }
        let mut corners = mesh.indices.iter().map(|&index| Vec3::from_slice(&mesh.positions[3 * index as usize..]));
        // The list of sizes is empty if every face is a triangle.
        let triangles = if mesh.face_arities.is_empty() { mesh.indices.len() / 3 } else { 0 };
        let mut polygon = Vec::new();
        for size in mesh.face_arities.iter().copied().chain(std::iter::repeat_n(3, triangles)) {
            polygon.clear();
            polygon.extend(corners.by_ref().take(size as usize));
            triangulate(&polygon, |triangle| model.triangles.push((surface, triangle)));
        }
    }
    Ok(model)
}

/// Blanks every line but positions, faces and names, which can then be neither wrong nor slow, and checks the limits.
fn geometry_only(text: &str, builder: &LevelBuilder) -> Result<String, Cause> {
    let mut text = Cow::Borrowed(text);
    if text.contains(['\r', '\\']) {
        text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ").into();
    }
    let (mut kept, mut vertices, mut triangles) = (String::new(), 0, 0);
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim();
        let mut words = line.split_whitespace();
        match words.next() {
            Some("v") => {
                vertices += 1;
                kept.push('v');
                words.take(3).for_each(|word| kept.extend([" ", word]));
            }
            Some("f") => {
                let corners = words.count();
                if !(3..=MAX_CORNERS).contains(&corners) {
                    let cause = format!("the face in line {number} has {corners} corners, and not 3 to {MAX_CORNERS}");
                    return Err(Cause(cause + "; export it again with triangulated faces"));
                }
                triangles += corners as u64 - 2;
                kept.push_str(line);
            }
            Some("o" | "g") => kept.push_str(line),
            _ => {}
        }
        kept.push('\n');
    }
    builder.check_room_for_triangles(triangles)?;
    if vertices > 3 * MAX_TRIANGLES {
        return Err(Cause(format!("it has {vertices} vertices, and a level can use {}", 3 * MAX_TRIANGLES)));
    }
    Ok(kept)
}

/// Cuts a polygon into triangles that face the same way. A fan would fill in the corner of an L-shaped floor.
fn triangulate(polygon: &[Vec3], mut add: impl FnMut([Vec3; 3])) {
    let fan = || (2..polygon.len()).map(|index| [polygon[0], polygon[index - 1], polygon[index]]);
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
    let normal: Vec3 = fan().map(area).sum();
    if !normal.is_finite() || fan().all(|triangle| area(triangle).dot(normal) >= 0.0) {
        return fan().for_each(add);
    }
    let flattened = polygon.iter().map(|corner| [corner.yz(), corner.zx(), corner.xy()][normal.abs().max_position()]);
    let mut indices: Vec<u32> = Vec::new();
    Earcut::new().earcut(flattened.map(|corner| corner.as_dvec2().to_array()), &[], &mut indices);
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| polygon[index as usize]);
        add(if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] });
    }
}
