//! Sound, synthesised and mixed here and piped to a player that the system already has.
//!
//! That keeps audio libraries, and on Linux their headers, out of the build.

mod speaker;
mod synth;

use std::sync::mpsc::Sender;

use bandolier::Action;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use self::synth::{Clip, Cue};
use crate::camera::Eye;
use crate::{Me, Options, Playing};

#[derive(Resource)]
struct Speaker(Sender<Cue>);

pub(crate) fn plugin(app: &mut App) {
    if !app.world().resource::<Options>().mute {
        app.insert_resource(Speaker(speaker::start())).add_systems(Update, play.in_set(Playing));
    }
}

/// The clip for an event, and the metres at which it is half as loud.
fn clip(event: &GameEvent) -> Option<(Clip, f32)> {
    Some(match event {
        GameEvent::Exploded(explosion) => (Clip::Boom, explosion.range * 5.0),
        GameEvent::FlashWentOff { .. } => (Clip::Bang, 30.0),
        GameEvent::Destroyed(_) => (Clip::Crash, 15.0),
        GameEvent::Died(_) => (Clip::Groan, 12.0),
        GameEvent::Thrown { .. } | GameEvent::FireStarted { .. } => (Clip::Whoosh, 5.0),
        GameEvent::Bounced { speed, .. } => (Clip::Clink, speed.min(8.0)),
        GameEvent::Stuck { .. } | GameEvent::Placed { player: Some(_), .. } | GameEvent::Dropped { .. } => {
            (Clip::Thud, 6.0)
        }
        GameEvent::Worn { effect: true, .. } | GameEvent::TookOff { effect: true, .. } => (Clip::Rustle, 4.0),
        GameEvent::MannequinChanged { .. } | GameEvent::UseStarted { action: Action::Wear, .. } => (Clip::Rustle, 4.0),
        GameEvent::Equipped { .. } | GameEvent::UseStarted { .. } | GameEvent::PickedUp { .. } => (Clip::Click, 3.0),
        GameEvent::Selected { .. } | GameEvent::Deselected { .. } => (Clip::Beep, 3.0),
        GameEvent::Opened { .. } | GameEvent::Stored { .. } | GameEvent::Taken { .. } => (Clip::Rustle, 3.0),
        GameEvent::Refused { .. } => (Clip::Buzz, 1.0),
        _ => return None,
    })
}

fn play(
    speaker: Res<Speaker>,
    simulation: Res<Simulation>,
    mut events: MessageReader<Happened>,
    ear: Single<&Transform, With<Eye>>,
    dazzled: Single<&Dazzled, With<Me>>,
    places: Query<&Transform>,
) {
    // Sending fails when there is nothing to play through, which the speaker has already said.
    _ = speaker.0.send(Cue::Ringing(dazzled.ringing));
    let distraction = simulation.engine().rules().distraction_noise;
    for happened in events.read() {
        let alarm = matches!(happened.event, GameEvent::Noise { radius, .. } if radius == distraction);
        let at = happened.at.or_else(|| Some(places.get(happened.actor?).ok()?.translation + Vec3::Y * 1.5));
        let (Some((clip, carry)), Some(at)) = (clip(&happened.event).or(alarm.then_some((Clip::Alarm, 12.0))), at)
        else {
            continue;
        };
        let to = at - ear.translation;
        let (volume, pan) = (carry / (carry + to.length()), to.dot(*ear.right()) / to.length().max(2.0));
        _ = speaker.0.send(Cue::Play(clip, Vec2::new(1.0 - pan * 0.7, 1.0 + pan * 0.7) * volume));
    }
}
