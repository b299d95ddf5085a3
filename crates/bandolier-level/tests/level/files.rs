//! OBJ and PNG files, and what all formats share.

use std::fs;

use bandolier_level::{Level, LevelBuilder, Placement, Up, Vec3, Warning};
use png::{BitDepth, ColorType};

use crate::{top, v};

const YARD: &str =
    "mtllib missing.mtl\no Yard\nv 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nv 0 3 0\nvt 0\nf 1/1 2/1 3/1 4/1\nf 1 4 5\n";

fn import(name: &str, bytes: impl AsRef<[u8]>, placement: Placement) -> Result<(Level, Vec<Warning>), String> {
    let (folder, mut builder) = (tempfile::tempdir().unwrap(), LevelBuilder::new());
    fs::write(folder.path().join(name), bytes).unwrap();
    let warnings = builder.import_meshes(&folder.path().join(name), placement).map_err(|error| error.cause)?;
    Ok((builder.build(), warnings))
}

fn obj(text: impl AsRef<[u8]>) -> Result<(Level, Vec<Warning>), String> {
    import("level.obj", text, Placement::default())
}

/// The yard with each vertex changed.
fn yard(change: impl Fn(Vec3) -> Vec3) -> String {
    let line = |line: &str| match line.strip_prefix("v ") {
        Some(numbers) => {
            let point = change(Vec3::from_slice(&numbers.split(' ').map(|it| it.parse().unwrap()).collect::<Vec<_>>()));
            format!("v {} {} {}\n", point.x, point.y, point.z)
        }
        None => format!("{line}\n"),
    };
    YARD.lines().map(line).collect()
}

fn png(size: [u32; 2], color: ColorType, depth: BitDepth, pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(color);
    encoder.set_depth(depth);
    let mut writer = encoder.write_header().unwrap();
    if !pixels.is_empty() {
        writer.write_image_data(pixels).unwrap();
    }
    drop(writer);
    bytes
}

fn terrain(bytes: &[u8]) -> Result<Level, String> {
    let (folder, mut builder) = (tempfile::tempdir().unwrap(), LevelBuilder::new());
    let path = folder.path().join("hills.png");
    fs::write(&path, bytes).unwrap();
    builder.import_terrain(&path, v(10.0, 1.0, 20.0), v(8.0, 5.0, 4.0)).map_err(|error| error.cause)?;
    Ok(builder.build())
}

#[test]
fn an_obj_is_the_same_however_it_was_saved() {
    let (clean, warnings) = obj(YARD).unwrap();
    assert_eq!((clean.triangle_count(), warnings), (3, vec![]));
    let utf16: Vec<u8> = [0xfeff].into_iter().chain(YARD.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for variant in [
        YARD.replace('\n', "\r\n").into_bytes(),
        YARD.replace('\n', "\r").into_bytes(),
        YARD.replace('\n', " # note\n").replace(' ', " \t").into_bytes(),
        YARD.replace("f 1 4 5", "f -5 \\\n-2 -1").into_bytes(),
        YARD.replace("v 0 3 0", "v 0 3 0 0.5 0.5 0.5").into_bytes(),
        [b"# Ren\xe9\n", YARD.as_bytes()].concat(),
        format!("\u{feff}{YARD}").into_bytes(),
        utf16,
    ] {
        assert_eq!(obj(variant).unwrap().0, clean);
    }
    assert_eq!(import("LEVEL.OBJ", YARD, Placement::default()).unwrap().0, clean);
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let (level, _) = obj("v 4 0 2\nv 4 0 0\nv 0 0 0\nv 0 0 4\nv 2 0 4\nv 2 0 2\nf 1 2 3 4 5 6").unwrap();
    assert_eq!([(2.5, 2.5), (3.0, 1.0), (1.0, 3.0)].map(|(x, z)| top(&level, x, z)), [None, Some(0.0), Some(0.0)]);
}

#[test]
fn a_placement_scales_turns_and_then_moves() {
    let mut placement = Placement::default();
    (placement.at, placement.yaw, placement.scale) = (v(100.0, 5.0, 0.0), 90f32.to_radians(), Some(0.5));
    let (min, max) = import("level.obj", YARD, placement).unwrap().0.bounds().unwrap();
    assert!(min.abs_diff_eq(v(100.0, 5.0, -10.0), 1e-4) && max.abs_diff_eq(v(110.0, 6.5, 0.0), 1e-4));
}

#[test]
fn centimetres_and_z_up_are_noticed_and_the_advice_works() {
    let (clean, mut fix) = (obj(YARD).unwrap().0.bounds().unwrap(), Placement::default());
    let huge = yard(|point| point * 100.0);
    assert_eq!(obj(&huge).unwrap().1, [Warning::Centimetres(v(2000.0, 300.0, 2000.0))]);
    assert!(obj(yard(|point| point * 1000.0)).unwrap_err().contains("centimetres, add `scale = 0.01`"));
    fix.scale = Some(0.01);
    let (level, warnings) = import("level.obj", huge, fix).unwrap();
    assert!(level.bounds().unwrap().1.abs_diff_eq(clean.1, 1e-4) && warnings.is_empty());

    let sideways = yard(|point| v(point.x, -point.z, point.y));
    assert_eq!(obj(&sideways).unwrap().1, [Warning::ZUp]);
    (fix.scale, fix.up) = (None, Some(Up::Z));
    let (level, warnings) = import("level.obj", sideways, fix).unwrap();
    assert_eq!((level.bounds().unwrap(), warnings), (clean, vec![]));
}

#[test]
fn bad_triangles_are_skipped_with_a_count() {
    let (level, warnings) = obj(format!("{YARD}v nan 0 0\nf 1 1 2\nf 1 2 6\n")).unwrap();
    assert_eq!((level.triangle_count(), warnings), (3, vec![Warning::Skipped(2)]));
}

#[test]
fn a_bad_file_gets_its_cause() {
    for (name, text, cause) in [
        ("a.obj", "", "it is empty"),
        ("a.obj", "# nothing\n", "no triangles"),
        ("a.obj", "v 0 0 0\nf 1 1 1\n", "none of its 1 triangles"),
        ("a.obj", "# x\nv 0 0 0\nv 0,5 0 0\n", "line 3 needs three numbers"),
        ("a.obj", "v 0 0 0\nf 1 2 3\n", "a vertex that is not there"),
        ("a.obj", "v 0 0 0\nf 1 2", "line 2 has 2 corners"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.glb", "<html>", "not glTF 2.0"),
        ("a.fbx", "x", "export it as glTF"),
        ("a.png", "x", "[[terrain]]"),
    ] {
        let error = import(name, text, Placement::default()).unwrap_err();
        assert!(error.contains(cause), "{text:?}: {error}");
    }
    let folder = tempfile::tempdir().unwrap();
    let error = LevelBuilder::new().import_meshes(&folder.path().join("town.glb"), Placement::default()).unwrap_err();
    assert!(error.to_string().contains("town.glb: there is no such file"));
}

#[test]
fn a_height_map_runs_along_x_then_z_from_black_to_white() {
    let grey = [0, 51, 255, 102, 102, 102];
    let repeated = |times| grey.iter().flat_map(|&value| std::iter::repeat_n(value, times)).collect::<Vec<u8>>();
    let level = terrain(&png([3, 2], ColorType::Grayscale, BitDepth::Eight, &grey)).unwrap();
    let heights = [(10.0, 20.0), (14.0, 20.0), (18.0, 20.0), (10.0, 24.0), (9.9, 20.0)].map(|(x, z)| top(&level, x, z));
    assert_eq!(heights, [Some(1.0), Some(2.0), Some(6.0), Some(3.0), None]);
    for (color, depth, bytes) in [
        (ColorType::Grayscale, BitDepth::Sixteen, 2),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, 2),
        (ColorType::Rgb, BitDepth::Eight, 3),
        (ColorType::Rgba, BitDepth::Sixteen, 8),
    ] {
        assert_eq!(terrain(&png([3, 2], color, depth, &repeated(bytes))).unwrap(), level);
    }
    let fine = terrain(&png([2, 2], ColorType::Grayscale, BitDepth::Sixteen, &[1, 2, 0, 0, 0, 0, 0, 0])).unwrap();
    assert_eq!(fine.terrains()[0].heights()[0], 258);
}

#[test]
fn a_bad_height_map_gets_its_cause() {
    let grey = |size, pixels: &[u8]| png(size, ColorType::Grayscale, BitDepth::Eight, pixels);
    for (bytes, cause) in [
        (b"\xff\xd8 JFIF".to_vec(), "not a PNG"),
        (grey([2, 2], &[0; 4])[..45].to_vec(), "damaged"),
        (grey([1, 4], &[0; 4]), "at least 2 × 2"),
        (grey([60_000, 60_000], &[]), "can have 25000000 pixels"),
        (png([2, 2], ColorType::Rgb, BitDepth::Eight, &[0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0, 0]), "at 1, 0 is coloured"),
    ] {
        let error = terrain(&bytes).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
