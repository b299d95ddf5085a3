//! Fills a client's datagram with cues and poses, as far as its share of bandwidth goes.

use bandolier::{BodyId, PlayerId};
use glam::Vec3;

use super::regions::{EncodedPose, Reach, RegionIndex, Regions};

/// Bytes of cues in one datagram. Noises are cues, and a crowd makes many.
const MAX_CUE_BYTES: usize = 100;
const TYPICAL_POSE_BYTES: usize = 10;

/// Lists that are reused from one client to the next.
pub(super) struct SnapshotPacker<'a> {
    regions: &'a Regions,
    noises: Vec<&'a [u8]>,
    /// With the square of each one's distance.
    poses: Vec<(f32, &'a EncodedPose)>,
    distances: Vec<u32>,
}

impl<'a> SnapshotPacker<'a> {
    pub(super) fn new(regions: &'a Regions) -> Self {
        Self { regions, noises: Vec::new(), poses: Vec::new(), distances: Vec::new() }
    }

    /// Animations go first: a lost one shows, and a lost noise hardly does.
    pub(super) fn cues(&mut self, view: &[RegionIndex], viewer: PlayerId, from: Vec3, bytes: &mut Vec<u8>) {
        let count_at = bytes.len();
        bytes.push(0);
        let mut append = |cue: &[u8]| {
            if bytes.len() + cue.len() <= count_at + MAX_CUE_BYTES {
                bytes.extend_from_slice(cue);
                bytes[count_at] += 1;
            }
        };
        for delta in &self.regions.deltas {
            for cue in view.iter().flat_map(|&region| delta.cues.get(region)) {
                match cue.reach {
                    Reach::AllBut(player) if player != viewer => append(delta.bytes(cue.bytes)),
                    Reach::Within(metres, at) if at.distance(from) <= metres => {
                        self.noises.push(delta.bytes(cue.bytes))
                    }
                    _ => {}
                }
            }
        }
        for noise in self.noises.drain(..) {
            append(noise);
        }
    }

    /// Lists the moving bodies that a viewer at `from` could be told of.
    pub(super) fn gather_poses(&mut self, view: &[RegionIndex], own: Option<BodyId>, from: Vec3) {
        self.poses.clear();
        for &region in view {
            for pose in self.regions.poses.get(region).iter().filter(|pose| Some(pose.body) != own) {
                self.poses.push((pose.position.distance_squared(from), pose));
            }
        }
    }

    /// In a crowd, half the room goes to the nearest characters, and the rest take turns from `cursor` on.
    pub(super) fn poses(&mut self, cursor: &mut usize, bytes: &mut Vec<u8>, end: usize) {
        let nearest = end.saturating_sub(bytes.len()) / TYPICAL_POSE_BYTES / 2;
        let crowded = self.poses.iter().map(|(_, pose)| pose.bytes.len as usize).sum::<usize>() + bytes.len() > end;
        let mut near_limit = f32::INFINITY;
        if crowded && nearest < self.poses.len() {
            // Floats that aren't negative sort as their bits do.
            self.distances.clear();
            self.distances.extend(self.poses.iter().map(|(distance, _)| distance.to_bits()));
            near_limit = f32::from_bits(*self.distances.select_nth_unstable(nearest).1);
        }
        let mut append = |pose: &EncodedPose| {
            let pose = self.regions.latest().bytes(pose.bytes);
            let fits = bytes.len() + pose.len() <= end;
            if fits {
                bytes.extend_from_slice(pose);
            }
            fits
        };
        for (_, pose) in self.poses.iter().filter(|(distance, _)| *distance < near_limit) {
            append(pose);
        }
        if crowded {
            let (served, waiting) = self.poses.split_at(cursor.checked_rem(self.poses.len()).unwrap_or(0));
            let turns =
                waiting.iter().chain(served).take_while(|(distance, pose)| *distance < near_limit || append(pose));
            *cursor = served.len() + turns.count();
        }
    }
}
