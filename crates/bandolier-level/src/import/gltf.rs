//! glTF 2.0 and GLB: the default scene's meshes, where its nodes put them.
//!
//! Only what gives shape is parsed, so textures, animations and unknown extensions can be missing or wrong. Nothing is
//! trusted: each index is looked up, and the triangles are counted before any is read.

mod accessor;
mod buffers;

use std::path::Path;

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec3};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked;
use gltf_json::{Accessor, Buffer, Index, Material, Mesh, Node, buffer};
use serde::Deserialize;

use self::accessor::Values;
use self::buffers::Buffers;
use super::Cause;
use super::model::Model;
use super::names::{LEFT_OUT, Names, is_spawn_point};
use crate::{LevelBuilder, Surface};

const COMPRESSIONS: [&str; 3] = ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
/// Moss, concrete, sand, brick, slate and wood: textures are never read, but materials should still look different.
const STAND_INS: [[u8; 3]; 6] =
    [[134, 166, 96], [164, 164, 160], [210, 186, 138], [178, 112, 88], [116, 128, 142], [168, 128, 82]];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    extensions_required: Vec<String>,
    scene: Option<Index<Scene>>,
    scenes: Vec<Scene>,
    nodes: Vec<Node>,
    meshes: Vec<Mesh>,
    materials: Vec<gltf_json::Value>,
    accessors: Vec<Accessor>,
    buffer_views: Vec<buffer::View>,
    buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scene {
    nodes: Vec<Index<Node>>,
}

/// A node that shows a mesh.
struct Shown<'a> {
    node: &'a Node,
    mesh: Index<Mesh>,
    surface: Surface,
    transform: DAffine3,
}

/// A primitive that has triangles.
struct Part<'a> {
    primitive: &'a Primitive,
    positions: Index<Accessor>,
    triangles: u64,
}

pub(super) fn read(bytes: &[u8], path: &Path, builder: &LevelBuilder) -> Result<Model, Cause> {
    let (json, chunk) = buffers::split_glb(bytes)?;
    let document: Document = gltf_json::deserialize::from_str(&encoding_rs::UTF_8.decode(json).0)
        .map_err(|error| Cause(format!("it is not glTF 2.0, or is damaged: {error}; export or copy it again")))?;
    if let Some(name) = COMPRESSIONS.iter().find(|&name| document.extensions_required.iter().any(|it| it == name)) {
        return Err(Cause(format!("its meshes are compressed with {name}; export it with compression turned off")));
    }

    let mut model = Model::default();
    let shown = document.walk(&mut model.spawn_points)?;
    let meshes: Vec<_> = document.meshes.iter().map(|mesh| document.parts(mesh)).collect::<Result<_, _>>()?;
    let sum = |counts: &mut dyn Iterator<Item = u64>| counts.fold(0, u64::saturating_add);
    let sizes: Vec<_> = meshes.iter().map(|parts| sum(&mut parts.iter().map(|part| part.triangles))).collect();
    let mut total = 0u64;
    for Shown { node, mesh, .. } in &shown {
        total = total.saturating_add(sizes[mesh.value()].saturating_mul(document.copies(node)?));
    }
    builder.check_room_for_triangles(total)?;

    let buffers = Buffers::new(&document.buffers, chunk, path);
    let colors: Vec<_> = document.materials.iter().enumerate().map(color).collect();
    model.triangles.reserve_exact(total as usize);
    for Shown { node, mesh, surface, transform } in shown.iter().filter(|it| sizes[it.mesh.value()] > 0) {
        for copy in 0..document.copies(node)? as usize {
            let transform = *transform * document.copy_transform(node, copy, &buffers)?;
            for part in &meshes[mesh.value()] {
                let color = part.primitive.material.and_then(|material| *colors.get(material.value())?);
                document.read_part(part, &buffers, transform, |corners| {
                    model.triangles.push((Surface { color, ..*surface }, corners));
                })?;
            }
        }
    }
    Ok(model)
}

impl Document {
    /// Finds the nodes that show meshes, and the spawn points, in the file's order.
    fn walk(&self, spawn_points: &mut Vec<Vec3>) -> Result<Vec<Shown<'_>>, Cause> {
        let names = Names::new(self.nodes.iter().filter_map(|node| node.name.as_deref()));
        let mesh_surfaces: Vec<_> = self.meshes.iter().map(|mesh| names.surface(mesh.name.as_ref()?)).collect();
        let roots = self.roots()?.into_iter().rev();
        let mut stack: Vec<_> = roots.map(|root| (root, DAffine3::IDENTITY, Surface::SOLID)).collect();
        let (mut shown, mut seen) = (Vec::new(), vec![false; self.nodes.len()]);
        while let Some((index, parent, inherited)) = stack.pop() {
            let node = get(&self.nodes, index, "node")?;
            if std::mem::replace(&mut seen[index.value()], true) {
                return Err(Cause::damaged(format_args!("node {index} has two parents, or is its own")));
            }
            let name = node.name.as_deref().unwrap_or_default();
            let (named, transform) = (names.surface(name), parent * local_transform(node));
            if named == Some(LEFT_OUT) {
                continue;
            }
            let children = node.children.as_deref().unwrap_or_default();
            if let Some(mesh) = node.mesh {
                get(&self.meshes, mesh, "mesh")?;
                let surface = named.or(mesh_surfaces[mesh.value()]).unwrap_or(inherited);
                if surface != LEFT_OUT {
                    shown.push(Shown { node, mesh, surface, transform });
                }
            } else if children.is_empty() && is_spawn_point(name) {
                spawn_points.push(transform.translation.as_vec3());
            }
            // A group's name speaks for all that is in it, but a mesh's only for itself.
            let inherited = named.filter(|_| node.mesh.is_none()).unwrap_or(inherited);
            stack.extend(children.iter().rev().map(|&child| (child, transform, inherited)));
        }
        Ok(shown)
    }

    fn roots(&self) -> Result<Vec<Index<Node>>, Cause> {
        if !self.scenes.is_empty() {
            return Ok(get(&self.scenes, self.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
        }
        let mut is_root = vec![true; self.nodes.len()];
        for &child in self.nodes.iter().flat_map(|node| node.children.iter().flatten()) {
            get(&self.nodes, child, "node")?;
            is_root[child.value()] = false;
        }
        Ok((0..).zip(is_root).filter(|&(_, is_root)| is_root).map(|(index, _)| Index::new(index)).collect())
    }

    fn parts<'a>(&self, mesh: &'a Mesh) -> Result<Vec<Part<'a>>, Cause> {
        let mut parts = Vec::new();
        for primitive in &mesh.primitives {
            let Some(&positions) = primitive.attributes.get(&Checked::Valid(Semantic::Positions)) else { continue };
            let corners = get(&self.accessors, primitive.indices.unwrap_or(positions), "accessor")?.count.0;
            let triangles = match primitive.mode {
                Checked::Valid(Mode::Triangles) => corners / 3,
                Checked::Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
                _ => 0,
            };
            if triangles > 0 {
                parts.push(Part { primitive, positions, triangles });
            }
        }
        Ok(parts)
    }

    fn read_part(
        &self,
        part: &Part<'_>,
        buffers: &Buffers<'_>,
        transform: DAffine3,
        mut add: impl FnMut([Vec3; 3]),
    ) -> Result<(), Cause> {
        let positions = Values::new(self, part.positions, 3, buffers)?;
        let indices = part.primitive.indices.map(|indices| Values::new(self, indices, 1, buffers)).transpose()?;
        let corner = |nth: usize| -> Result<Vec3, Cause> {
            let vertex = indices.as_ref().map_or(Ok(nth), |indices| indices.get(nth).map(|[index]| index as usize))?;
            Ok(transform.transform_point3(positions.get(vertex)?.into()).as_vec3())
        };
        let mirrored = transform.matrix3.determinant() < 0.0;
        for nth in 0..part.triangles as usize {
            let [a, b, c] = match part.primitive.mode {
                Checked::Valid(Mode::TriangleStrip) => [nth, nth + 1 + nth % 2, nth + 2 - nth % 2],
                Checked::Valid(Mode::TriangleFan) => [0, nth + 1, nth + 2],
                _ => [3 * nth, 3 * nth + 1, 3 * nth + 2],
            };
            let (b, c) = if mirrored { (c, b) } else { (b, c) };
            add([corner(a)?, corner(b)?, corner(c)?]);
        }
        Ok(())
    }

    /// How many times a node shows its mesh.
    fn copies(&self, node: &Node) -> Result<u64, Cause> {
        let any = ["TRANSLATION", "ROTATION", "SCALE"].into_iter().find_map(|name| instance_attribute(node, name));
        any.map_or(Ok(1), |accessor| Ok(get(&self.accessors, accessor, "accessor")?.count.0))
    }

    fn copy_transform(&self, node: &Node, copy: usize, buffers: &Buffers<'_>) -> Result<DAffine3, Cause> {
        let values = |name, width| instance_attribute(node, name).map(|it| Values::new(self, it, width, buffers));
        let translation = values("TRANSLATION", 3).map_or(Ok([0.0; 3]), |values| values?.get(copy))?;
        let rotation = values("ROTATION", 4).map_or(Ok([0.0, 0.0, 0.0, 1.0]), |values| values?.get(copy))?;
        let scale = values("SCALE", 3).map_or(Ok([1.0; 3]), |values| values?.get(copy))?;
        Ok(compose(translation, rotation, scale))
    }
}

fn instance_attribute(node: &Node, name: &str) -> Option<Index<Accessor>> {
    let instancing = node.extensions.as_ref()?.others.get("EXT_mesh_gpu_instancing")?;
    Some(Index::new(instancing.get("attributes")?.get(name)?.as_u64()?.try_into().ok()?))
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)));
    }
    let (translation, scale) = (node.translation.unwrap_or_default(), node.scale.unwrap_or([1.0; 3]));
    compose(translation.map(f64::from), node.rotation.unwrap_or_default().0.map(f64::from), scale.map(f64::from))
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    let rotation = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
    DAffine3::from_scale_rotation_translation(DVec3::from(scale), rotation, DVec3::from(translation))
}

/// A material's base colour in sRGB. A white one leaves the colour to its texture, and gets a stand-in.
fn color((index, material): (usize, &gltf_json::Value)) -> Option<[u8; 3]> {
    let [red, green, blue, _] = Material::deserialize(material).ok()?.pbr_metallic_roughness.base_color_factor.0;
    if [red, green, blue] == [1.0; 3] {
        return Some(STAND_INS[index % STAND_INS.len()]);
    }
    let encode = |it: f32| if it <= 0.003_130_8 { 12.92 * it } else { 1.055 * libm::powf(it, 1.0 / 2.4) - 0.055 };
    Some([red, green, blue].map(|linear| (encode(linear) * 255.0 + 0.5) as u8))
}

fn get<'a, T>(list: &'a [T], index: Index<T>, what: &str) -> Result<&'a T, Cause> {
    list.get(index.value()).ok_or_else(|| Cause::damaged(format_args!("it has no {what} {index}")))
}
