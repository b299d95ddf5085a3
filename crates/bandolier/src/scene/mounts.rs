//! What rides on vehicles: charges follow them, and stacks fall off.

use super::{Hazard, Scene};
use crate::{Change, Host, Pose};

/// Metres or radians that a vehicle moves before its charges do. Less could be rounding.
const FOLLOW_SLACK: f32 = 0.005;

impl Scene {
    /// Starts a tick. A charge whose vehicle is gone stays where it was, as one on a fallen wall does.
    pub(crate) fn follow_vehicles(&mut self, host: &mut dyn Host) {
        for (charge, mount) in self.bodies.mounted() {
            let Some(vehicle) = host.pose(mount.body).filter(|_| !self.bodies.is_gone(mount.body)) else {
                self.bodies.unmount(charge);
                self.journal.mark_changed(Change::Placed(charge));
                continue;
            };
            let (at, yaw) = mount.locate(vehicle);
            let Some(placed) = self.bodies.placed(charge) else { continue };
            if placed.at.distance(at) > FOLLOW_SLACK || (placed.yaw - yaw).abs() > FOLLOW_SLACK {
                self.bodies.move_charge(charge, at, yaw);
                if let Some((_, radius)) = self.hazards.get(Hazard::Mine(charge)) {
                    self.hazards.insert(Hazard::Mine(charge), at, radius);
                }
                self.journal.mark_changed(Change::Placed(charge));
                host.set_pose(charge, Pose::upright(at, yaw));
            }
        }
        self.ground.release_from_moved_vehicles(host);
    }
}
