//! What an object's name says about it, by the conventions of Godot and Unreal.

use rustc_hash::FxHashSet;

use crate::Surface;

const COLLIDER_PREFIXES: [&str; 4] = ["UCX_", "UBX_", "USP_", "UCP_"];
/// Neither solid nor drawn.
pub(super) const LEFT_OUT: Surface = Surface { solid: false, visible: false, color: None };

/// Knows the objects that have a separate collider.
pub(super) struct Names<'a> {
    with_collider: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub(super) fn new(all: impl Iterator<Item = &'a str>) -> Self {
        let owners = all.filter_map(collider_owner).map(without_copy_number);
        Self { with_collider: owners.flat_map(|owner| [owner, without_number(owner, '_')]).collect() }
    }

    /// The surface that a name asks for, if it asks for any.
    pub(super) fn surface(&self, name: &str) -> Option<Surface> {
        if collider_owner(name).is_some() {
            return Some(Surface::COLLISION_ONLY);
        }
        let name = without_copy_number(name.trim());
        let suffix = name.rsplit_once(['-', '_', '$']).map(|(_, suffix)| suffix.to_ascii_lowercase());
        match suffix.as_deref() {
            Some("colonly" | "convcolonly") => Some(Surface::COLLISION_ONLY),
            Some("col" | "convcol") => Some(Surface::SOLID),
            Some("nocol" | "visonly") => Some(Surface::VISUAL_ONLY),
            Some("noimp" | "navmesh" | "occonly") => Some(LEFT_OUT),
            _ => self.with_collider.contains(name).then_some(Surface::VISUAL_ONLY),
        }
    }
}

/// Whether an empty object of this name marks where players appear.
pub(super) fn is_spawn_point(name: &str) -> bool {
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase()).collect();
    ["spawn", "playerspawn", "playerstart", "infoplayer"].iter().any(|start| letters.starts_with(start))
}

fn collider_owner(name: &str) -> Option<&str> {
    COLLIDER_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))
}

/// Blender calls a copy `Name.001`.
fn without_copy_number(name: &str) -> &str {
    without_number(name, '.')
}

fn without_number(name: &str, separator: char) -> &str {
    let numbered = name.rsplit_once(separator).filter(|(_, tail)| tail.bytes().all(|byte| byte.is_ascii_digit()));
    numbered.map_or(name, |(stem, _)| stem)
}
