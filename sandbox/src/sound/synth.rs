//! Each sound as a formula, and the mixer that adds them up.

use std::f32::consts::TAU;

use bevy::math::Vec2;

/// Frames a second.
pub(super) const RATE: u32 = 24_000;
const MAX_VOICES: usize = 24;
/// Hertz of the ringing in the ears.
const RINGING_PITCH: f32 = 3200.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Clip {
    Boom,
    Bang,
    Crash,
    Groan,
    Whoosh,
    Clink,
    Thud,
    Rustle,
    Click,
    Beep,
    Buzz,
    Alarm,
}

pub(super) enum Cue {
    /// With its volume in the left ear and the right.
    Play(Clip, Vec2),
    /// How much the ears ring, from 0 to 1. That muffles everything else.
    Ringing(f32),
}

impl Clip {
    /// Seconds that it lasts, and the share of each new sample of noise that passes its low-pass filter.
    fn shape(self) -> (f32, f32) {
        match self {
            Self::Boom => (2.0, 0.05),
            Self::Bang => (0.7, 0.7),
            Self::Crash => (0.9, 0.2),
            Self::Groan | Self::Alarm => (0.6, 0.1),
            Self::Whoosh | Self::Rustle => (0.35, 0.25),
            Self::Clink | Self::Thud | Self::Beep | Self::Buzz => (0.16, 0.1),
            Self::Click => (0.05, 0.8),
        }
    }

    fn sample(self, time: f32, noise: f32) -> f32 {
        let tone = |pitch: f32| (TAU * pitch * time).sin();
        let decay = |rate: f32| (-rate * time).exp();
        let swell = (time / self.shape().0 * TAU / 2.0).sin();
        match self {
            Self::Boom => (noise * 6.0 + tone(38.0 + 50.0 * decay(9.0))) * decay(2.8),
            Self::Bang => noise * 2.2 * decay(9.0) + tone(110.0) * decay(25.0),
            Self::Crash => noise * (1.2 + tone(17.0) * tone(7.0)) * decay(5.0),
            Self::Groan => (tone(120.0 - 45.0 * time) * 3.0).tanh() * (0.8 + noise) * swell * 0.25,
            Self::Whoosh => noise * swell.powi(3) * 0.8,
            Self::Clink => (tone(1250.0) + 0.6 * tone(2130.0) + noise * 2.0) * decay(38.0) * 0.35,
            Self::Thud => (tone(95.0) + noise) * decay(30.0) * 0.7,
            Self::Rustle => noise * swell * tone(9.0).abs() * 0.6,
            Self::Click => (noise + tone(1700.0)) * decay(110.0) * 0.3,
            Self::Beep => tone(1320.0) * swell * 0.22,
            Self::Buzz => (tone(140.0) * 4.0).tanh() * swell * 0.15,
            Self::Alarm => (tone(1760.0) + tone(2350.0)) * tone(11.0).abs() * swell * 0.2,
        }
    }
}

struct Voice {
    clip: Clip,
    volume: Vec2,
    frame: u32,
    noise: f32,
}

#[derive(Default)]
pub(super) struct Mixer {
    voices: Vec<Voice>,
    ringing: f32,
    /// Cycles of the ringing, from 0 to 1.
    ringing_phase: f32,
}

impl Mixer {
    pub(super) fn cue(&mut self, cue: Cue) {
        match cue {
            Cue::Play(..) if self.voices.len() >= MAX_VOICES => {}
            Cue::Play(clip, volume) => self.voices.push(Voice { clip, volume, frame: 0, noise: 0.0 }),
            Cue::Ringing(level) => self.ringing = level,
        }
    }

    /// The next sample for the left ear and the right.
    pub(super) fn next_frame(&mut self) -> [i16; 2] {
        let mut sum = Vec2::ZERO;
        self.voices.retain_mut(|voice| {
            let ((length, brightness), time) = (voice.clip.shape(), voice.frame as f32 / RATE as f32);
            voice.noise += (fastrand::f32() * 2.0 - 1.0 - voice.noise) * brightness;
            voice.frame += 1;
            sum += voice.volume * voice.clip.sample(time, voice.noise);
            time < length
        });
        self.ringing_phase = (self.ringing_phase + RINGING_PITCH / RATE as f32).fract();
        let mixed = sum * (1.0 - 0.85 * self.ringing) + (self.ringing_phase * TAU).sin() * 0.12 * self.ringing;
        // A soft limit, so that a cascade gets denser and not louder.
        mixed.to_array().map(|sample| (sample.tanh() * 0.7 * f32::from(i16::MAX)) as i16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second(mixer: &mut Mixer) -> Vec<[i16; 2]> {
        (0..RATE).map(|_| mixer.next_frame()).collect()
    }

    #[test]
    fn a_blast_on_the_left_is_heard_there_and_ends() {
        let mut mixer = Mixer::default();
        mixer.cue(Cue::Play(Clip::Boom, Vec2::X));
        let sound = second(&mut mixer);
        assert!(sound.iter().any(|[left, _]| *left > 10_000) && sound.iter().all(|[_, right]| *right == 0));
        second(&mut mixer);
        assert!(second(&mut mixer)[1..].iter().all(|frame| *frame == [0, 0]));
    }

    #[test]
    fn ears_ring_at_one_pitch() {
        let mut mixer = Mixer::default();
        mixer.cue(Cue::Ringing(1.0));
        let cycles = second(&mut mixer).windows(2).filter(|pair| pair[0][0] < 0 && pair[1][0] >= 0).count();
        assert!(cycles.abs_diff(RINGING_PITCH as usize) <= 1, "{cycles}");
    }
}
