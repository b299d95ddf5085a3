//! The game's colours. Items bring their own, from their files.

use bandolier::items::Rgb;
use bevy::color::Srgba;

pub(crate) const SKY: Srgba = hex(0x4f9be0);
pub(crate) const HAZE: Srgba = hex(0xcfe6ee);
pub(crate) const SUNLIGHT: Srgba = hex(0xfff0d6);
pub(crate) const GRASS: Srgba = hex(0x86b04e);
pub(crate) const LEAF: Srgba = hex(0x3f8348);
pub(crate) const SAND: Srgba = hex(0xd2b67f);
pub(crate) const STONE: Srgba = hex(0x9aa0a6);
pub(crate) const PLASTER: Srgba = hex(0xe6dcc8);
pub(crate) const WOOD: Srgba = hex(0xb4854e);
pub(crate) const BARK: Srgba = hex(0x6b4a32);
pub(crate) const STEEL: Srgba = hex(0xb8c0c8);
pub(crate) const SOOT: Srgba = hex(0x2b2e35);
pub(crate) const INK: Srgba = hex(0x151a22);
pub(crate) const PAPER: Srgba = hex(0xf7f3e8);
pub(crate) const RED: Srgba = hex(0xe5483c);
pub(crate) const ORANGE: Srgba = hex(0xff8c2b);
pub(crate) const YELLOW: Srgba = hex(0xffd447);
pub(crate) const MINT: Srgba = hex(0x62e0a1);
pub(crate) const TEAL: Srgba = hex(0x3d9aa8);
pub(crate) const ICE: Srgba = hex(0x9fe3ff);
pub(crate) const VIOLET: Srgba = hex(0xb57bff);
pub(crate) const ROT: Srgba = hex(0x8fb58a);
pub(crate) const COMPLEXIONS: [Srgba; 4] = [hex(0xe8b48c), hex(0xb97d52), hex(0xf3cdb0), hex(0x80543a)];

const fn hex(color: u32) -> Srgba {
    let [_, red, green, blue] = color.to_be_bytes();
    of(Rgb([red, green, blue]))
}

pub(crate) const fn of(Rgb([red, green, blue]): Rgb) -> Srgba {
    Srgba::rgb(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0)
}

/// Darker below 1, and lighter above it.
pub(crate) fn shade(color: Srgba, factor: f32) -> Srgba {
    let scale = |part: f32| (part * factor).min(1.0);
    Srgba::rgb(scale(color.red), scale(color.green), scale(color.blue))
}
