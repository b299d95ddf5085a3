//! Megabytes a second from bytes to trees, on generated item files or on the `.dat` files of a folder:
//! `cargo bench -p bandolier-dat [-- ABSOLUTE_FOLDER]`.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs, io};

use bandolier_dat::{Document, decode, parse};

/// Enough for a round to last well beyond the clock's resolution.
const BYTES_A_ROUND: usize = 10_000_000;
const ROUNDS: usize = 21;

fn main() -> io::Result<()> {
    let files = match env::args().skip(1).find(|arg| !arg.starts_with("--")) {
        Some(folder) => read_folder(&folder)?,
        None => (0..2000).map(generated_item).collect(),
    };
    let bytes: usize = files.iter().map(Vec::len).sum();
    if bytes == 0 {
        return Err(io::Error::other("there are no .dat files to parse"));
    }
    println!("{} files, {bytes} bytes; median of {ROUNDS} rounds", files.len());
    measure("tree", &files, bytes, |document| document.root.entries().len());
    measure("tree and mistakes", &files, bytes, |document| document.root.entries().len() + document.mistakes().len());
    Ok(())
}

fn measure(label: &str, files: &[Vec<u8>], bytes: usize, count: impl Fn(&Document<'_>) -> usize) {
    let count_in = |file: &Vec<u8>| parse(&decode(black_box(file))).map_or(0, |document| count(&document));
    let passes = BYTES_A_ROUND.div_ceil(bytes);
    let mut counted = 0;
    let mut rates: [f64; ROUNDS] = std::array::from_fn(|_| {
        let started = Instant::now();
        for _ in 0..passes {
            counted = black_box(files.iter().map(count_in).sum());
        }
        (bytes * passes) as f64 / 1e6 / started.elapsed().as_secs_f64()
    });
    rates.sort_by(f64::total_cmp);
    println!("{label:<18} {:6.0} MB/s  ({counted} counted)", rates[ROUNDS / 2]);
}

fn read_folder(folder: &str) -> io::Result<Vec<Vec<u8>>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "dat") {
            files.push(fs::read(path)?);
        }
    }
    Ok(files)
}

fn generated_item(index: usize) -> Vec<u8> {
    let mut text =
        format!("GUID {index:032x}\nType Throwable\nUseable Throwable\nID {index}\n\n// Tuned twice.\nExplosive\n");
    for target in ["Player", "Zombie", "Animal", "Barricade", "Structure", "Vehicle", "Resource"] {
        text += &format!("{target}_Damage {}\n", index % 300);
    }
    text += "\nBlueprints\n[\n";
    for amount in 0..index % 4 {
        text += &format!("\t{{\n\t\tName Assemble\n\t\tInputItems \"{index:032x} x {amount}\" // Nails\n\t}}\n");
    }
    (text + "]\n").replace('\n', "\r\n").into_bytes()
}
