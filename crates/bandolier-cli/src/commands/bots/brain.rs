//! What a bot does: it wanders about its own patch, and every few seconds does something with what it has.
//!
//! It goes by the kinds of items and not by their names, so it plays with any mod.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use bandolier::items::{ItemDef, ItemKind, Slot};
use bandolier::{
    Account, BodyId, Button, Command, EYE_HEIGHT, Geometry, MannequinAction, MannequinPose, Phase, Sweep, Vec3,
};
use bandolier_net::Session;
use bandolier_world::Steer;
use fastrand::Rng;

/// Metres. Patches are spread over a disc with this radius times the root of the count: about 300 m² for each bot.
const SPACING: f32 = 10.0;
/// Metres from the middle of its patch within which a bot picks its next goal.
const PATCH_RADIUS: f32 = 12.0;
/// Ticks after which a step that is getting nowhere is given up.
const PATIENCE: u32 = 150;

pub(super) struct Brain {
    random: Rng,
    /// Where it first appeared, and the way from there to the middle of its patch.
    start: Option<Vec3>,
    journey: Vec3,
    goal: Vec3,
    plan: VecDeque<Step>,
    /// Ticks spent on the plan's first step.
    waited: u32,
    /// Whether it stands still, as it must to place something.
    halted: bool,
}

#[derive(Clone, Copy)]
enum Step {
    Do(Command),
    Rest(u32),
    /// Until the hand is ready for a press.
    AwaitIdle,
    /// Until the hand has finished its use.
    AwaitDone,
    /// Until it is within reach of a point.
    Approach(Vec3),
    Halt(bool),
    SelectCharges,
    /// Until it has seen inside the chest that it is opening, and has taken a stack.
    Rummage,
}

impl Brain {
    pub(super) fn new(account: Account, crowd: u16) -> Self {
        let mut random = Rng::with_seed(u64::from_le_bytes(account.0.as_chunks().0[0]));
        let journey = in_disc(&mut random, SPACING * f32::from(crowd).sqrt());
        let plan = [Step::Rest(random.u32(..100))].into();
        Self { random, start: None, journey, goal: Vec3::ZERO, plan, waited: 0, halted: false }
    }

    pub(super) fn think(&mut self, session: &mut Session) {
        if !session.player().is_alive() {
            (self.plan, self.halted) = (VecDeque::new(), false);
            // About a second of lying there, and then asking until it is heard.
            return if self.random.u32(..50) == 0 {
                session.respawn()
            };
        }
        self.walk(session);
        let Some(&step) = self.plan.front() else {
            let errand = self.errand(session).unwrap_or_default();
            let rest = Step::Rest(if errand.is_empty() { 5 } else { self.random.u32(25..200) });
            return self.plan.extend(errand.into_iter().chain([rest]));
        };
        self.waited += 1;
        if self.perform(step, session) {
            self.plan.pop_front();
            self.waited = 0;
        }
    }

    fn walk(&mut self, session: &mut Session) {
        let feet = session.position();
        // A new goal now and then also gets it out from behind a wall.
        if self.start.is_none() || (self.goal - feet).with_y(0.0).length() < 1.0 || self.random.u32(..250) == 0 {
            self.goal = *self.start.get_or_insert(feet) + self.journey + in_disc(&mut self.random, PATCH_RADIUS);
        }
        let (way, distance) = (self.goal - feet).with_y(0.0).normalize_and_length();
        if is_cliff(session, feet + way * 1.5) {
            // Its patch may be off the level, so it settles for where it is.
            (self.start, self.journey, self.goal) = (Some(feet), Vec3::ZERO, feet - way * 3.0);
            return session.steer(Steer::default());
        }
        let steer = Steer::walk([way.x, way.z].into()).sprinting(distance > 2.0 * PATCH_RADIUS);
        session.steer(if self.halted { Steer::default() } else { steer.jumping(self.random.u32(..200) == 0) });
    }

    /// Whether the step is over.
    fn perform(&mut self, step: Step, session: &mut Session) -> bool {
        let (phase, gives_up) = (session.hand().map(|hand| hand.phase()), self.waited > PATIENCE);
        match step {
            Step::Do(command) => session.submit(command),
            Step::Halt(halted) => self.halted = halted,
            Step::Rest(ticks) => return self.waited >= ticks,
            Step::AwaitIdle => return gives_up || phase != Some(Phase::Equipping),
            Step::AwaitDone => return gives_up || !matches!(phase, Some(Phase::Using(_))),
            Step::Approach(point) => {
                self.goal = point;
                return gives_up || session.position().distance(point) < 2.0;
            }
            Step::Rummage => {
                let Some(open) = session.player().open_storage() else { return gives_up };
                let stacks: Vec<_> = open.contents.iter().map(|it| it.stack.id).collect();
                if let Some(stack) = self.random.choice(stacks) {
                    session.submit(Command::Take(open.body, stack.into(), None));
                }
            }
            Step::SelectCharges => {
                let is_charge = |def: &ItemDef| def.buildable().is_some_and(|it| it.charge().is_some());
                let own = session.engine().all_placed().filter(|(_, it)| it.owner == Some(session.id()));
                let charges = own.filter(|(_, it)| is_charge(&session.catalog()[it.item.id])).map(|(body, _)| body);
                for charge in Vec::from_iter(charges.take(8)) {
                    session.submit(Command::Select(charge));
                }
            }
        }
        true
    }

    /// Something to do, or `None` if the bot lacks what its choice needs.
    fn errand(&mut self, session: &Session) -> Option<Vec<Step>> {
        use Step::{AwaitDone, AwaitIdle, Do};
        let heading = in_disc(&mut self.random, 1.0).normalize_or(Vec3::X);
        let using = |equip: Command, aim: Vec3, press: Command| {
            vec![Do(equip), Do(Command::Aim(aim)), AwaitIdle, Do(press), AwaitDone]
        };
        Some(match self.random.u32(..18) {
            0..3 => using(self.equip(session, |def| def.garment().is_some())?, heading, Command::Primary),
            3 => {
                let worn: Vec<Slot> = session.player().outfit().iter().map(|(slot, _)| slot).collect();
                vec![Do(Command::TakeOff(self.random.choice(worn)?))]
            }
            4..7 => {
                let throwable = self.equip(session, |def| def.throwable().is_some())?;
                let (press, button) = match self.random.u32(..4) {
                    0 => (Command::Secondary, Button::Secondary),
                    _ => (Command::Primary, Button::Primary),
                };
                let aim = Do(Command::Aim(heading.with_y(0.5)));
                vec![Do(throwable), aim, AwaitIdle, Do(press), Do(Command::Release(button)), AwaitDone]
            }
            7 => {
                let charge = self.equip(session, |def| def.buildable().is_some_and(|it| it.charge().is_some()))?;
                let detonator = self.equip(session, |def| def.kind == ItemKind::Detonator)?;
                let place = using(charge, heading.with_y(-1.5), Command::Primary);
                // It doesn't always get clear.
                let flee = [Step::Halt(false), Step::Approach(session.position() - heading * self.random.f32() * 24.0)];
                let fire = [Do(detonator), AwaitIdle, Step::SelectCharges, Do(Command::Primary), AwaitDone];
                [&[Step::Halt(true)][..], &place, &flee, &fire].concat()
            }
            8..10 => {
                let carried: Vec<_> = session.player().inventory().iter().collect();
                vec![Do(Command::Drop(self.random.choice(carried)?.stack.id.into()))]
            }
            10..14 => {
                let distance = |at: Vec3| at.distance(session.position());
                let nearest = session.ground().min_by(|a, b| distance(a.at).total_cmp(&distance(b.at)))?;
                let fetch = vec![Step::Approach(nearest.at), Do(Command::PickUp(nearest.stack.id))];
                (distance(nearest.at) < PATCH_RADIUS).then_some(fetch)?
            }
            14..16 => self.use_mannequin(session)?,
            _ => self.use_chest(session)?,
        })
    }

    /// Takes one stack from the nearest chest, and leaves one there.
    fn use_chest(&mut self, session: &Session) -> Option<Vec<Step>> {
        let is_chest = |item| session.catalog()[item].buildable().is_some_and(|def| def.storage.is_some());
        let placed = session.engine().all_placed();
        let chests = placed.filter(|(_, it)| is_chest(it.item.id)).map(|(body, it)| (body, it.at));
        let distance = |at: Vec3| at.distance(session.position());
        let nearest = chests.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        let (chest, at) = nearest.filter(|&(_, at)| distance(at) < PATCH_RADIUS)?;
        let carried: Vec<_> = session.player().inventory().iter().map(|it| it.stack.id).collect();
        let store = self.random.choice(carried).map(|stack| Step::Do(Command::Store(chest, stack.into(), None)));
        let arrive = [Step::Approach(at), Step::Halt(true), Step::Do(Command::Open(chest)), Step::Rummage];
        Some(arrive.into_iter().chain(store).chain([Step::Do(Command::Close), Step::Halt(false)]).collect())
    }

    fn use_mannequin(&mut self, session: &Session) -> Option<Vec<Step>> {
        let reach = session.engine().rules().mannequin_reach;
        let placed = session.engine().all_placed();
        let near = placed.filter(|(_, it)| it.mannequin.is_some() && it.at.distance(session.position()) < reach);
        let mannequin = self.random.choice(near.map(|(body, _)| body).collect::<Vec<BodyId>>())?;
        let change = |action| Step::Do(Command::Mannequin(mannequin, action));
        Some(match self.random.u32(..6) {
            0..2 => {
                let garment = self.equip(session, |def| def.garment().is_some())?;
                vec![Step::Do(garment), Step::AwaitIdle, change(MannequinAction::Add)]
            }
            2..4 => vec![Step::AwaitIdle, change(MannequinAction::Swap)],
            4 => vec![Step::AwaitIdle, change(MannequinAction::Remove)],
            _ => vec![change(MannequinAction::Pose(MannequinPose(self.random.u8(..3))))],
        })
    }

    /// The command that takes in hand any one of the carried items of a kind.
    fn equip(&mut self, session: &Session, is_wanted: impl Fn(&ItemDef) -> bool) -> Option<Command> {
        let items = session.player().inventory().iter().map(|carried| carried.stack.item.id);
        let wanted: Vec<_> = items.filter(|&item| is_wanted(&session.catalog()[item])).collect();
        self.random.choice(wanted).map(|item| Command::Equip(item.into()))
    }
}

/// Whether there is nothing at all to land on. Flat ground has no cliffs.
fn is_cliff(session: &Session, point: Vec3) -> bool {
    let down = Sweep::ray(point + Vec3::Y * EYE_HEIGHT, Vec3::NEG_Y, f32::MAX);
    !session.world().has_flat_ground() && session.world().sweep(&down).is_none()
}

/// A point on the ground, with every part of the disc as likely as any other.
fn in_disc(random: &mut Rng, radius: f32) -> Vec3 {
    let (sin, cos) = (random.f32() * TAU).sin_cos();
    Vec3::new(cos, 0.0, sin) * radius * random.f32().sqrt()
}
