//! `throw`, and the pictures that it and `blast` draw.
#![cfg(test)]

use bandolier::items::Catalog;
use bandolier::{Account, Command, Contact, Event, Rules, Vec3};
use bandolier_world::Game;
use serde_json::Value;

use crate::folder::Folder;

const THROWABLE: &str = "Type Throwable\nUseable Throwable\n";

fn throw(folder: &Folder, args: &str) -> Value {
    folder.run(&["throw", "--json"].into_iter().chain(args.split(' ')).collect::<Vec<_>>()).json().remove(0)
}

fn point(value: &Value) -> Vec3 {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
fn the_path_and_the_first_impact_are_those_of_a_real_throw() {
    for (args, pitch, press, olympic, ending) in [
        ("Frag --pitch -10 --weak", -10f32, Command::Secondary, false, "rest"),
        ("Frag --pitch 20 --olympic", 20.0, Command::Primary, true, "fuse"),
        ("Frag --pitch 80", 80.0, Command::Primary, false, "fuse"),
        ("Impact_Grenade --pitch 5", 5.0, Command::Primary, false, "impact"),
        ("Sticky_Bomb --pitch 0", 0.0, Command::Primary, false, "stuck"),
    ] {
        let found = throw(&Folder::with(&[]), args);
        let path: Vec<_> = found["path"].as_array().unwrap().iter().map(point).collect();

        let mut game = Game::new(Catalog::starter(), Rules::standard());
        let item = game.engine.catalog().find(args.split(' ').next().unwrap()).unwrap();
        let player = game.join(Account::named("ash"), "ash");
        game.engine.edit_profile(player, |profile| profile.olympic = olympic);
        game.engine.give(player, item, 1).unwrap();
        game.submit(player, Command::Equip(item.into()));
        game.submit(player, Command::Aim(Vec3::new(pitch.to_radians().cos(), pitch.to_radians().sin(), 0.0)));
        let (mut real, mut impacts) = (Vec::new(), Vec::new());
        while real.is_empty() || game.engine.projectiles().any(|it| it.flight.contact == Contact::Free) {
            if game.tick().0 == 24 {
                game.submit(player, press);
            }
            for event in game.events() {
                match *event {
                    Event::Thrown { at, .. } | Event::ProjectileGone { at, .. } => real.push(at),
                    Event::Bounced { at, .. } | Event::Stuck { at, .. } => impacts.push(at),
                    _ => {}
                }
            }
            real.extend(game.engine.projectiles().map(|projectile| projectile.flight.position));
        }
        impacts.extend(real.last().filter(|_| ending == "impact"));

        assert_eq!((path.len(), found["ending"].as_str()), (real.len(), Some(ending)), "{args}");
        assert!(path.iter().zip(&real).all(|(a, b)| a.distance(*b) < 0.001), "{args}");
        match impacts.first() {
            Some(real) => assert!(real.distance(point(&found["first_impact"]["at"])) < 0.002, "{args}"),
            None => assert_eq!(found["first_impact"], Value::Null, "{args}"),
        }
    }
}

#[test]
fn without_a_pitch_it_takes_the_one_that_reaches_farthest() {
    let folder = Folder::with(&[]);
    let best = throw(&folder, "Smoke");
    let pitch = best["pitch"].as_f64().unwrap();
    assert_eq!(best["end"]["at"][0], best["farthest"]["distance"]);
    for other in [pitch - 1.0, pitch + 1.0, 10.0, 70.0] {
        assert!(point(&throw(&folder, &format!("Smoke --pitch {other}"))["end"]["at"]).x < point(&best["end"]["at"]).x);
    }
}

#[test]
fn a_throw_that_never_stops_still_ends() {
    let folder = Folder::with(&[
        ("Mod/Puck/Puck.dat", &format!("{THROWABLE}Fuse_Length -1\nFriction 0\n")),
        ("Mod/Rocket/Rocket.dat", &format!("{THROWABLE}Strong_Throw_Force 1000000\nMass 0.01\n")),
    ]);
    assert_eq!(throw(&folder, "Puck --items Mod --pitch 0 --svg puck.svg")["ending"], "still_moving");
    assert_eq!(throw(&folder, "Rocket --items Mod --pitch 45 --svg rocket.svg")["ending"], "left_world");
}

#[test]
fn only_a_pitch_between_straight_down_and_straight_up_is_taken() {
    let status = |pitch| Folder::with(&[]).run(&["throw", "Frag", "--pitch", pitch]).status;
    assert_eq!(["-90", "-.5", "+90"].map(status), [0; 3]);
    assert_eq!(["90.1", "-1e9", "nan", "-inf", "up"].map(status), [2; 5]);
    assert_eq!(Folder::with(&[]).run(&["throw", "Vest"]).status, 1);
}

#[cfg(unix)]
#[test]
fn a_name_stays_text_in_a_picture_and_in_the_terminal() {
    let name = "<script>&\u{1b}[2J";
    let folder = Folder::with(&[(&format!("Mod/{name}/{name}.dat"), &format!("{THROWABLE}Explosive\nRange 0\n"))]);
    for command in ["blast", "throw"] {
        let outcome = folder.run(&[command, name, "--items", "Mod", "--svg", "out.svg"]);
        let picture = folder.read("out.svg");
        assert!(picture.contains(r"<title>&#60;script&#62;&#38;\u{1b}[2J"), "{picture}");
        assert!(!picture.contains("<script") && !picture.contains("NaN"), "{picture}");
        assert!(![outcome.stdout, outcome.stderr, picture].concat().contains('\u{1b}'));
    }
}

#[test]
fn a_picture_never_replaces_another_kind_of_file() {
    let folder = Folder::with(&[("Frag.dat", "precious")]);
    assert_eq!(folder.run(&["throw", "Frag", "--svg", "Frag.dat"]).status, 2);
    assert_eq!(folder.read("Frag.dat"), "precious");
    let folder = Folder::with(&[("picture", "")]);
    assert_eq!([(); 2].map(|()| folder.run(&["throw", "Frag", "--svg", "picture"]).status), [0, 0]);
}
