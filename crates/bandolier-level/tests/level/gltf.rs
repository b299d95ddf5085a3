use std::fs;
use std::path::Path;

use bandolier_level::{Level, LevelBuilder, Placement, Surface};
use base64::Engine;
use serde_json::{Value, json};

use crate::{top, v};

/// A square of 2 m around the origin, its indices, and two translations.
fn buffer() -> Vec<u8> {
    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let square = floats(&[-1.0, 0.0, -1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0, 1.0]);
    [square, vec![0, 1, 2, 2, 1, 3, 0, 0], floats(&[0.0, 1.0, 0.0, 10.0, 2.0, 0.0])].concat()
}

fn document(nodes: Value) -> Value {
    json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["EXT_texture_webp", "ACME_unheard_of"],
        "textures": [{ "extensions": { "EXT_texture_webp": { "source": 7 } } }],
        "images": [{ "uri": "missing.webp" }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1.0, 0.216, 0.0, 1.0] } }],
        "buffers": [{ "byteLength": 80, "uri": "my%20level.bin" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 80 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5121, "type": "SCALAR", "count": 6 },
            { "bufferView": 0, "byteOffset": 56, "componentType": 5126, "type": "VEC3", "count": 2 },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "nodes": nodes,
    })
}

fn square() -> Value {
    document(json!([{ "mesh": 0 }]))
}

fn read(path: &Path) -> Result<Level, String> {
    let mut builder = LevelBuilder::new();
    builder.import_meshes(path, Placement::default()).map_err(|error| error.cause)?;
    Ok(builder.build())
}

fn import_bytes(name: &str, bytes: &[u8]) -> Result<Level, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my level.bin"), buffer()).unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name))
}

fn import(document: &Value) -> Result<Level, String> {
    import_bytes("level.gltf", document.to_string().as_bytes())
}

fn glb() -> Vec<u8> {
    let mut document = square();
    document["buffers"][0] = json!({ "byteLength": 80 });
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let body = [chunk(b"JSON", document.to_string().as_bytes()), chunk(b"BIN\0", &buffer())].concat();
    [b"glTF\x02\0\0\0".as_slice(), &(body.len() as u32 + 12).to_le_bytes(), &body].concat()
}

#[test]
fn every_way_to_hold_a_square_gives_the_same_level() {
    let level = import(&square()).unwrap();
    assert_eq!(level.bounds(), Some((v(-1.0, 0.0, -1.0), v(1.0, 0.0, 1.0))));
    assert_eq!(import_bytes("level.glb", &glb()).unwrap(), level);
    assert_eq!(import_bytes("level.gltf", format!("\u{feff}{:#}", square()).as_bytes()).unwrap(), level);

    let mut embedded = square();
    let data = base64::prelude::BASE64_STANDARD.encode(buffer());
    embedded["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
    assert_eq!(import(&embedded).unwrap(), level);

    let mut strip = square();
    strip["meshes"][0]["primitives"][0] = json!({ "attributes": { "POSITION": 0 }, "mode": 5 });
    let strip = import(&strip).unwrap();
    assert_eq!((strip.triangle_count(), top(&strip, 0.9, 0.9), top(&strip, -0.9, -0.9)), (2, Some(0.0), Some(0.0)));
}

#[test]
fn sparse_values_replace_those_of_the_buffer() {
    let mut document = square();
    document["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": { "bufferView": 0, "byteOffset": 53, "componentType": 5121 },
        "values": { "bufferView": 0, "byteOffset": 68 },
    });
    assert_eq!(import(&document).unwrap().vertices()[3], v(10.0, 2.0, 0.0));
}

#[test]
fn transforms_nest_and_instances_count() {
    let half = 0.5f32.sqrt();
    let mut document = document(json!([
        { "translation": [0, 3, 0], "rotation": [0, half, 0, half], "children": [1, 4] },
        { "mesh": 0, "translation": [10, 0, 0], "scale": [3, 1, -1] },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 20, 7, 0, 1] },
        { "mesh": 0, "translation": [40, 0, 0],
          "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 2 } } } },
        { "name": "Spawn.001", "translation": [0, 0, 2] },
        { "name": "in no scene", "mesh": 0 },
    ]));
    document["scenes"] = json!([{ "nodes": [5] }, { "nodes": [0, 2, 3] }]);
    document["scene"] = 1.into();
    let level = import(&document).unwrap();
    let tops =
        [(0.0, -12.9), (1.1, -10.0), (20.0, 0.0), (40.0, 0.0), (50.0, 0.0), (0.0, 0.0)].map(|(x, z)| top(&level, x, z));
    assert_eq!(tops, [Some(3.0), None, Some(7.0), Some(1.0), Some(2.0), None]);
    assert!(matches!(level.spawn_points(), [point] if point.abs_diff_eq(v(2.0, 3.0, 0.0), 1e-5)));
    for corners in level.parts().flat_map(|(_, triangles)| triangles) {
        let [a, b, c] = corners.map(|index| level.vertices()[index as usize]);
        assert!((b - a).cross(c - a).y > 0.0, "a mirrored face is upside down");
    }
}

#[test]
fn names_say_what_is_solid_and_what_is_drawn() {
    let surfaces = |nodes| import(&document(nodes)).unwrap().parts().map(|(surface, _)| surface).collect::<Vec<_>>();
    for (name, surface) in [
        ("Wall", Surface::SOLID),
        ("Wall-col", Surface::SOLID),
        ("Wall-colonly", Surface::COLLISION_ONLY),
        ("Wall_ConvColOnly.003", Surface::COLLISION_ONLY),
        ("Grass-nocol", Surface::VISUAL_ONLY),
    ] {
        assert_eq!(surfaces(json!([{ "name": name, "mesh": 0 }, { "name": "Guide-noimp", "mesh": 0 }])), [surface]);
    }
    let pair = json!([{ "name": "Rock", "mesh": 0 }, { "name": "UCX_Rock_01", "mesh": 0 }]);
    assert_eq!(surfaces(pair), [Surface::VISUAL_ONLY, Surface::COLLISION_ONLY]);
    let group =
        json!([{ "name": "Plants-nocol", "children": [1, 2] }, { "mesh": 0 }, { "name": "Tree-col", "mesh": 0 }]);
    assert_eq!(surfaces(group), [Surface::VISUAL_ONLY, Surface::SOLID]);

    let mut colored = square();
    colored["meshes"][0]["primitives"][0]["material"] = 0.into();
    assert_eq!(import(&colored).unwrap().parts().next().unwrap().0.color, Some([255, 128, 0]));
}

#[test]
fn a_buffer_is_read_only_from_a_bin_file_in_the_levels_folder() {
    let root = tempfile::tempdir().unwrap();
    let (folder, outside) = (root.path().join("map"), root.path().join("outside.bin"));
    fs::create_dir_all(folder.join("data")).unwrap();
    for path in [&outside, &folder.join("world.key"), &folder.join("data/inside.bin")] {
        fs::write(path, buffer()).unwrap();
    }
    let with_uri = |uri: &str| {
        let mut document = square();
        document["buffers"][0]["uri"] = uri.into();
        fs::write(folder.join("level.gltf"), document.to_string()).unwrap();
        read(&folder.join("level.gltf"))
    };
    assert!(with_uri("./data/inside.bin").is_ok() && with_uri("data\\inside.bin").is_ok());
    assert!(with_uri("gone.bin").unwrap_err().contains("copy it to the level's folder"));

    let absolute = outside.display().to_string();
    let mut refused = vec!["../outside.bin", "%2e%2e%2foutside.bin", "..\\outside.bin", "world.key", &absolute];
    let url = format!("file://{absolute}");
    refused.push(&url);
    #[cfg(unix)]
    for (link, target) in [("out.bin", &outside), ("key.bin", &folder.join("world.key"))] {
        std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
        refused.push(link);
    }
    for uri in refused {
        assert!(with_uri(uri).unwrap_err().contains("must be a .bin file in the level's own folder"), "{uri}");
    }
}

#[test]
fn a_bad_document_gets_its_cause() {
    for (place, value, cause) in [
        ("/nodes/0", json!({ "children": [1] }), "no node 1"),
        ("/nodes", json!([{ "children": [1, 1] }, { "mesh": 0 }]), "two parents"),
        ("/nodes/0/mesh", json!(4), "no mesh 4"),
        ("/nodes", json!([]), "no triangles"),
        ("/accessors/0/count", json!(3), "accessor 0 has no element 3"),
        ("/accessors/0/count", json!(u64::MAX), "past the end"),
        ("/accessors/0/type", json!("VEC2"), "wrong type"),
        ("/accessors/1/count", json!(3_000_000_000_000u64), "would make 1000000000000;"),
        ("/extensionsRequired/0", json!("KHR_draco_mesh_compression"), "compression turned off"),
    ] {
        let mut document = square();
        *document.pointer_mut(place).unwrap() = value;
        let error = import(&document).unwrap_err();
        assert!(error.contains(cause), "{place}: {error}");
    }
}

#[test]
fn instances_past_the_limit_are_refused_before_any_buffer_is_read() {
    let mut document = document(vec![json!({ "mesh": 0 }); 5].into());
    document["accessors"][1]["count"] = 3_000_000.into();
    document["buffers"][0]["uri"] = "gone.bin".into();
    assert!(import(&document).unwrap_err().contains("can have 4000000 triangles, and this would make 5000000"));
}

#[test]
fn no_damage_to_a_glb_causes_a_panic() {
    let (bytes, mut rng, folder) = (glb(), fastrand::Rng::with_seed(5), tempfile::tempdir().unwrap());
    let attempt = |bytes: &[u8]| {
        fs::write(folder.path().join("level.glb"), bytes).unwrap();
        read(&folder.path().join("level.glb"))
    };
    assert!((0..bytes.len()).step_by(3).all(|length| attempt(&bytes[..length]).is_err()));
    let digits: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
    for _ in 0..1000 {
        let mut damaged = bytes.clone();
        damaged[digits[rng.usize(..digits.len())]] = rng.u8(b'0'..=b'9');
        damaged[bytes.len() - rng.usize(1..80)] = rng.u8(..);
        _ = attempt(&damaged);
    }
}
