//! A bounding volume hierarchy, so that a query costs what is near it and not the size of the level.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

const LEAF_ITEMS: usize = 4;
const BINS: usize = 16;
/// Below this depth nodes are cut in half by count, so that no arrangement of triangles makes the tree deep.
const MAX_HEURISTIC_DEPTH: u32 = 32;

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

/// The same in 64 bits, for queries.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
}

/// A segment, grown by `margin` on each axis.
pub(crate) struct Path {
    pub(crate) from: DVec3,
    pub(crate) direction: DVec3,
    pub(crate) margin: f64,
}

#[derive(Default)]
pub(crate) struct Bvh {
    nodes: Vec<Node>,
    items: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Aabb,
    /// A leaf's first item, or the first of a branch's two children.
    first: u32,
    /// A leaf's number of items; 0 for a branch.
    count: u32,
}

type Entry = (Aabb, u32);

impl Aabb {
    pub(crate) const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    #[inline]
    pub(crate) fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(crate) fn region(self) -> Region {
        Region { min: self.min.as_dvec3(), max: self.max.as_dvec3() }
    }

    fn half_area(self) -> f32 {
        let size = (self.max - self.min).max(Vec3::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

impl Region {
    #[inline]
    pub(crate) fn around(a: DVec3, b: DVec3, margin: DVec3) -> Self {
        Self { min: a.min(b) - margin, max: a.max(b) + margin }
    }

    #[inline]
    pub(crate) fn of([a, b, c]: [DVec3; 3]) -> Self {
        Self { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

impl Path {
    /// The distances at which it enters and leaves a box, within `limit`.
    pub(crate) fn clip(&self, bounds: Aabb, limit: f64) -> Option<(f64, f64)> {
        self.clip_by(self.reciprocal(), bounds, limit)
    }

    /// The distance at which it enters a node, which is infinite if it doesn't.
    #[inline]
    fn entry(&self, reciprocal: DVec3, node: &Node, limit: f64) -> f64 {
        self.clip_by(reciprocal, node.bounds, limit).map_or(f64::INFINITY, |(enters, _)| enters)
    }

    /// Finite, because zero times infinity is not a number.
    fn reciprocal(&self) -> DVec3 {
        self.direction.recip().clamp(DVec3::splat(-1e30), DVec3::splat(1e30))
    }

    #[inline]
    fn clip_by(&self, reciprocal: DVec3, bounds: Aabb, limit: f64) -> Option<(f64, f64)> {
        let a = (bounds.min.as_dvec3() - self.margin - self.from) * reciprocal;
        let b = (bounds.max.as_dvec3() + self.margin - self.from) * reciprocal;
        let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(limit));
        (enters <= leaves).then_some((enters, leaves))
    }
}

impl Bvh {
    pub(crate) fn new(mut entries: Vec<Entry>) -> Self {
        if entries.is_empty() {
            return Self::default();
        }
        let mut nodes = vec![Node { bounds: Aabb::EMPTY, first: 0, count: 0 }];
        fill(&mut nodes, 0, &mut entries, 0, 0);
        Self { nodes, items: entries.into_iter().map(|(_, item)| item).collect() }
    }

    pub(crate) fn bounds(&self) -> Option<Aabb> {
        self.nodes.first().map(|root| root.bounds)
    }

    /// Visits each item that overlaps a region, and some that are near it.
    #[inline]
    pub(crate) fn visit(&self, region: &Region, mut visitor: impl FnMut(u32)) {
        // Rounding keeps the order of numbers, so no box that overlaps the region misses the rounded one.
        let (min, max) = (region.min.as_vec3(), region.max.as_vec3());
        let overlaps = |node: &Node| (node.bounds.min.cmple(max) & min.cmple(node.bounds.max)).all();
        let Some(root) = self.nodes.first().filter(|root| overlaps(root)) else { return };
        let mut stack = SmallVec::<[&Node; 64]>::new();
        stack.push(root);
        while let Some(node) = stack.pop() {
            for &item in self.items(node) {
                visitor(item);
            }
            if node.count == 0 {
                for child in self.children(node).iter().filter(|child| overlaps(child)) {
                    stack.push(child);
                }
            }
        }
    }

    /// Visits the items along a path, near ones first. The visitor returns how far is still worth searching.
    #[inline]
    pub(crate) fn trace(&self, path: &Path, mut limit: f64, mut visitor: impl FnMut(u32) -> f64) {
        let reciprocal = path.reciprocal();
        let Some(root) = self.nodes.first() else { return };
        let mut stack = SmallVec::<[(f64, &Node); 64]>::new();
        stack.push((0.0, root));
        while let Some((enters, node)) = stack.pop() {
            if enters > limit {
                continue;
            }
            for &item in self.items(node) {
                limit = visitor(item);
            }
            if node.count == 0 {
                let meet = |child| (path.entry(reciprocal, child, limit), child);
                let children = self.children(node);
                let (a, b) = (meet(&children[0]), meet(&children[1]));
                for (enters, child) in if a.0 < b.0 { [b, a] } else { [a, b] } {
                    if enters <= limit {
                        stack.push((enters, child));
                    }
                }
            }
        }
    }

    #[inline]
    fn children(&self, branch: &Node) -> &[Node] {
        &self.nodes[branch.first as usize..][..2]
    }

    /// None for a branch.
    #[inline]
    fn items(&self, node: &Node) -> &[u32] {
        if node.count == 0 { &[] } else { &self.items[node.first as usize..][..node.count as usize] }
    }
}

/// Makes the node at `index` hold `entries`, which start at `offset` among them all.
fn fill(nodes: &mut Vec<Node>, index: usize, entries: &mut [Entry], offset: usize, depth: u32) {
    if entries.len() <= LEAF_ITEMS {
        let bounds = entries.iter().fold(Aabb::EMPTY, |all, entry| all.union(entry.0));
        nodes[index] = Node { bounds, first: offset as u32, count: entries.len() as u32 };
        return;
    }
    let cut = split(entries, depth);
    let first = nodes.len();
    nodes.extend([nodes[index]; 2]);
    let (left, right) = entries.split_at_mut(cut);
    fill(nodes, first, left, offset, depth + 1);
    fill(nodes, first + 1, right, offset + cut, depth + 1);
    nodes[index] = Node { bounds: nodes[first].bounds.union(nodes[first + 1].bounds), first: first as u32, count: 0 };
}

/// Sorts the entries into two groups by the surface area heuristic, and returns the size of the first.
fn split(entries: &mut [Entry], depth: u32) -> usize {
    let centers = Aabb::of(entries.iter().map(|(bounds, _)| bounds.min + bounds.max));
    let axis = (centers.max - centers.min).max_position();
    let (low, width) = (centers.min[axis], centers.max[axis] - centers.min[axis]);
    let center = |(bounds, _): &Entry| bounds.min[axis] + bounds.max[axis];
    if entries.len() <= BINS || depth > MAX_HEURISTIC_DEPTH || width < 1e-6 {
        // A total order, so that the tree is the same whatever the standard library's sort does with ties.
        entries.sort_unstable_by(|a, b| center(a).total_cmp(&center(b)).then(a.1.cmp(&b.1)));
        return entries.len() / 2;
    }

    let scale = BINS as f32 / width;
    let bin_of = |entry: &Entry| (((center(entry) - low) * scale) as usize).min(BINS - 1);
    let mut bins = [(Aabb::EMPTY, 0u32); BINS];
    for entry in &*entries {
        let (bounds, count) = &mut bins[bin_of(entry)];
        (*bounds, *count) = (bounds.union(entry.0), *count + 1);
    }
    // The first and last bins are never empty, so neither is a side of any cut.
    let mut costs = [0.0; BINS - 1];
    let (mut left, mut right) = ((Aabb::EMPTY, 0), (Aabb::EMPTY, 0));
    for step in 0..BINS - 1 {
        left = (left.0.union(bins[step].0), left.1 + bins[step].1);
        right = (right.0.union(bins[BINS - 1 - step].0), right.1 + bins[BINS - 1 - step].1);
        costs[step] += left.0.half_area() * left.1 as f32;
        costs[BINS - 2 - step] += right.0.half_area() * right.1 as f32;
    }
    let last_on_left = (0..BINS - 1).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or_default();

    let mut cut = 0;
    for index in 0..entries.len() {
        if bin_of(&entries[index]) <= last_on_left {
            entries.swap(cut, index);
            cut += 1;
        }
    }
    cut
}
