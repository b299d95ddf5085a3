//! What a level costs: loading it, and a tick on a small one and on one with a hundred times the triangles.
//!
//! `cargo bench -p bandolier-world --features import --bench level`

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bandolier::items::Catalog;
use bandolier::{Flight, PlayerId, Projectile, ProjectileId, Rules, TargetKind, Tick};
use bandolier_world::level::{Level, LevelBuilder, Placement};
use bandolier_world::{Character, Game, Steer, Vec2};
use glam::{Vec3, vec3};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Cells of 1 m each way: 10,082 and 1,002,528 triangles.
const SMALL: u32 = 71;
const LARGE: u32 = 708;
const WALKERS: u32 = 200;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("small.glb"), glb(SMALL))?;
    std::fs::write(path("large.glb"), glb(LARGE))?;
    std::fs::write(path("large.obj"), obj(LARGE)?)?;
    height_map(&path("large.png"), 4097)?;

    let small = load("10,082 triangles, GLB", &path("small.glb"))?;
    let large = load("1,002,528 triangles, GLB", &path("large.glb"))?;
    load("1,002,528 triangles, OBJ", &path("large.obj"))?;
    load("4,097 × 4,097 pixels, PNG", &path("large.png"))?;

    // Turn about, so that a busy machine slows both alike.
    let mut games = [crowd(small)?, crowd(large)?].map(|game| (game, Vec::new()));
    for tick in 0..1000 {
        for (game, times) in &mut games {
            times.push(play(game, tick)?);
        }
    }
    let [small, large] = games.map(|(_, mut times)| times.select_nth_unstable(500).1.as_secs_f64());
    println!(
        "median tick with {WALKERS} walkers: {:.3} ms on the small level, {:.3} ms on the large",
        small * 1e3,
        large * 1e3
    );
    println!("{{\"growth_100x\": {:.2}}}", large / small);
    Ok(())
}

fn load(title: &str, path: &Path) -> Result<Arc<Level>> {
    let (start, mut builder) = (Instant::now(), LevelBuilder::new());
    if path.extension().is_some_and(|extension| extension == "png") {
        builder.import_terrain(path, Vec3::ZERO, vec3(4096.0, 100.0, 4096.0))?;
    } else {
        builder.import_meshes(path, Placement::default())?;
    }
    let level = builder.build();
    let (from_file, bytes, start) = (start.elapsed(), level.to_bytes(), Instant::now());
    Level::from_bytes(bytes)?;
    println!(
        "{title}: {from_file:.2?} from its file, {:.2?} from its stored {:.1} MB",
        start.elapsed(),
        bytes.len() as f64 / 1e6
    );
    Ok(level.into())
}

fn crowd(level: Arc<Level>) -> Result<Game> {
    let mut game = Game::new(Catalog::starter(), Rules::standard());
    game.world.set_level(Some(level));
    for index in 0..WALKERS {
        let feet = vec3((20 + index % 15 * 2) as f32, 3.0, (20 + index / 15 * 2) as f32);
        game.world.add_character(Character::new(TargetKind::Animal, feet));
    }
    Ok(game)
}

/// Everyone walks in circles, and a smoke grenade is thrown on every tenth tick.
fn play(game: &mut Game, tick: u32) -> Result<Duration> {
    for body in game.world.characters().map(|(body, _)| body).collect::<Vec<_>>() {
        game.world.steer(body, Steer::walk(Vec2::from_angle(tick as f32 / 50.0 + body.0 as f32)));
    }
    if tick.is_multiple_of(10) {
        let (id, smoke) = (ProjectileId { thrower: PlayerId(0), serial: tick }, game.engine.catalog().find("Smoke")?);
        let flight = Flight::free(vec3(35.0, 5.0, 35.0), Vec2::from_angle(tick as f32).extend(0.5) * 8.0);
        game.engine.restore_projectile(Projectile::new(id, smoke, flight, Tick(tick.into()), None))?;
    }
    let start = Instant::now();
    game.tick();
    Ok(start.elapsed())
}

fn height(x: u32, z: u32) -> f32 {
    (x as f32 / 5.0).sin() + (z as f32 / 7.0).cos()
}

/// Rolling ground of this many cells each way.
fn mesh(cells: u32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let grid = |count: u32| (0..count).flat_map(move |z| (0..count).map(move |x| (x, z)));
    let corners = grid(cells).map(|(x, z)| z * (cells + 1) + x);
    let triangles = corners.flat_map(|at| [[at, at + cells + 1, at + 1], [at + 1, at + cells + 1, at + cells + 2]]);
    (grid(cells + 1).map(|(x, z)| [x as f32, height(x, z), z as f32]).collect(), triangles.collect())
}

fn glb(cells: u32) -> Vec<u8> {
    let (vertices, triangles) = mesh(cells);
    let floats = vertices.as_flattened().iter().map(|number| number.to_bits());
    let binary: Vec<u8> = floats.chain(triangles.as_flattened().iter().copied()).flat_map(u32::to_le_bytes).collect();
    let (length, points, corners, offset) = (binary.len(), vertices.len(), 3 * triangles.len(), 12 * vertices.len());
    let json = format!(
        r#"{{"buffers": [{{"byteLength": {length}}}], "bufferViews": [{{"buffer": 0, "byteLength": {length}}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {points}}},
        {{"bufferView": 0, "byteOffset": {offset}, "componentType": 5125, "type": "SCALAR", "count": {corners}}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1}}]}}], "nodes": [{{"mesh": 0}}]}}"#
    );
    let word = |number: usize| (number as u32).to_le_bytes();
    let total = word(28 + json.len() + length);
    [
        b"glTF".as_slice(),
        &word(2),
        &total,
        &word(json.len()),
        b"JSON",
        json.as_bytes(),
        &word(length),
        b"BIN\0",
        &binary,
    ]
    .concat()
}

fn obj(cells: u32) -> Result<String> {
    let ((vertices, triangles), mut text) = (mesh(cells), String::new());
    for [x, y, z] in vertices {
        writeln!(text, "v {x:.6} {y:.6} {z:.6}")?;
    }
    for [a, b, c] in triangles {
        writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1)?;
    }
    Ok(text)
}

fn height_map(path: &Path, pixels: u32) -> Result<()> {
    let sample = |index: u32| ((height(index % pixels / 4, index / pixels / 4) + 2.0) * 16_000.0) as u16;
    let data: Vec<u8> = (0..pixels * pixels).flat_map(|index| sample(index).to_be_bytes()).collect();
    let mut encoder = png::Encoder::new(std::io::BufWriter::new(std::fs::File::create(path)?), pixels, pixels);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::Fast);
    Ok(encoder.write_header()?.write_image_data(&data)?)
}
