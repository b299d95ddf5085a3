//! Stand-ins for what the game keeps in art: an item's colour and a buildable's size.

use crate::items::Rgb;

const COLOR_OF_WORD: &[(&[&str], u32)] = &[
    (&["black"], 0x2b2d31),
    (&["blue"], 0x3f6fb5),
    (&["green"], 0x4f9149),
    (&["orange"], 0xdb8431),
    (&["pink"], 0xe08fb0),
    (&["purple"], 0x7d52a8),
    (&["red"], 0xbf3b33),
    (&["white", "arctic", "snowball"], 0xe8e8e4),
    (&["yellow", "gold"], 0xe0c341),
    (&["gray", "grey", "metal", "steel"], 0x868c93),
    (&["brown", "wood", "maple", "pine", "leather"], 0x8a6340),
    (&["birch", "desert", "khaki", "sandbag"], 0xc4b087),
    (&["brick"], 0x9c5643),
    (&["forest", "olive", "military"], 0x5b6b3a),
];

/// The colour of the last colour or material word in the name, or else one for the type.
pub(super) fn color(name: &str, type_name: &str) -> Rgb {
    let of_word = |word: &str| {
        let row = COLOR_OF_WORD.iter().find(|(words, _)| words.iter().any(|known| known.eq_ignore_ascii_case(word)));
        row.map(|&(_, color)| color)
    };
    let color = name.rsplit(['_', ' ', '-']).find_map(of_word).unwrap_or(match type_name {
        "Hat" | "Vest" | "Throwable" => 0x5b6b3a,
        "Shirt" => 0x7c8b99,
        "Pants" => 0x44546b,
        "Backpack" => 0x75603f,
        "Mask" | "Glasses" | "Detonator" => 0x3a3d42,
        "Charge" => 0xc9b98a,
        "Structure" | "Barricade" | "Storage" => 0x8a6340,
        _ => 0x9a9a94,
    });
    let [_, rgb @ ..] = u32::to_be_bytes(color);
    Rgb(rgb)
}

/// Thickness, height and width in metres, for a `Construct` or a `Build`.
pub(super) fn placed_size(form: &str) -> [f32; 3] {
    match form {
        "Wall" => [0.3, 4.0, 6.0],
        "Rampart" => [0.3, 1.5, 6.0],
        "Floor" | "Floor_Poly" | "Roof" | "Roof_Poly" => [6.0, 0.3, 6.0],
        "Pillar" => [0.5, 4.0, 0.5],
        "Post" => [0.5, 1.5, 0.5],
        "Charge" => [0.1; 3],
        "Mannequin" => [0.8, 2.0, 0.8],
        "Door" => [0.2, 3.0, 2.0],
        "Gate" => [0.2, 3.0, 4.0],
        "Hatch" => [2.0, 0.2, 2.0],
        "Ladder" => [0.2, 4.0, 1.0],
        "Bed" => [2.0, 0.5, 1.0],
        "Barricade" => [0.5, 1.0, 2.0],
        "Fortification" | "Glass" | "Shutter" => [0.1, 1.5, 2.0],
        _ => [1.0; 3],
    }
}
