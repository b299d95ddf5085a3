//! Connecting, migrating and naming.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::sync::Barrier;

use bandolier_fleet::{Database, DatabaseError};
use bandolier_server::{Store, WorldOptions};

use crate::harness::*;
use crate::postgres::{Cluster, TestDatabase};

#[test]
#[ignore = "needs PostgreSQL"]
fn servers_that_start_together_migrate_once_and_one_gets_each_world() {
    let (database, barrier) = (TestDatabase::new(), Barrier::new(6));
    let open = |name| {
        barrier.wait();
        Store::open_in(world(&database.url(), name), &mut game(), WorldOptions::default())
    };
    let stores = std::thread::scope(|scope| {
        ["a", "b", "c", "a", "b", "c"].map(|name| scope.spawn(move || open(name))).map(|thread| thread.join().unwrap())
    });
    let refusals = stores.iter().filter_map(|store| store.as_ref().err());
    assert_eq!(Vec::from_iter(refusals.map(|error| format!("{error:?}"))), ["InUse"; 3]);
    assert_eq!(database.sql("SELECT count(*) FROM bandolier.migrations"), "1");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn looking_writes_nothing_and_what_is_newer_or_not_utf8_is_refused() {
    let database = TestDatabase::new();
    let connect = || Database::connect(&database.url());
    assert_eq!(connect().unwrap().worlds().unwrap(), []);
    assert!(matches!(connect().unwrap().read("north"), Err(DatabaseError::NoSuchWorld(_))));
    assert_eq!(database.sql("SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'bandolier%'"), "0");

    let open = || Store::open_in(world(&database.url(), "north"), &mut game(), WorldOptions::default());
    drop(open().unwrap());
    database.sql("UPDATE bandolier.worlds SET format = 99");
    assert!(open().unwrap_err().to_string().contains("a newer release of Bandolier has written the world"));
    database.sql("INSERT INTO bandolier.migrations VALUES (99)");
    assert!(matches!(connect(), Err(DatabaseError::Newer { found: 99, .. })));

    let latin = TestDatabase::with("ENCODING 'LATIN1' TEMPLATE template0");
    assert!(matches!(Database::connect(&latin.url()), Err(DatabaseError::NotUtf8(_))));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn names_are_only_text() {
    let database = TestDatabase::new();
    let names = ["$1 \"é\" \\ %", "x'); DROP SCHEMA bandolier CASCADE; --"];
    for name in names {
        let mut game = game();
        let store = Store::open_in(world(&database.url(), name), &mut game, WorldOptions::default()).unwrap();
        game.join(account(ASH), name);
        store.close(&game).unwrap();
    }
    let worlds = Database::connect(&database.url()).unwrap().read_all().unwrap().into_iter();
    let found = worlds.map(|(world, image)| [world, image.summary().unwrap().players.remove(0).name]);
    assert_eq!(Vec::from_iter(found), names.map(|name| [name, name]));

    for name in ["", " north", "a\0b", &"n".repeat(65), "postgres://ash:secret@db"] {
        assert!(matches!(Database::connect(&database.url()).unwrap().into_world(name), Err(DatabaseError::BadName)));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tls_is_used_and_checked_as_the_url_says_and_no_error_shows_the_password() {
    let (cluster, roots) = (Cluster::new(), tempfile::tempdir().unwrap());
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    let (folder, port) = (cluster.0.path(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
    let settings = format!(
        "listen_addresses = '127.0.0.1'\nport = {port}\nssl = on\nssl_cert_file = '../cert'\nssl_key_file = '../key'\n\
        hba_file = '{}/hba'",
        folder.display()
    );
    let rules = "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256".to_owned();
    for (name, text) in
        [("cert", own.cert.pem()), ("key", own.signing_key.serialize_pem()), ("extra.conf", settings), ("hba", rules)]
    {
        fs::write(folder.join(name), text).unwrap();
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o600)).unwrap();
    }
    fs::write(roots.path().join("own"), own.cert.pem()).unwrap();
    fs::write(roots.path().join("other"), other.cert.pem()).unwrap();
    cluster.control("start");
    // It owns its database, and has no other right.
    let sql = ["-c", "CREATE ROLE game LOGIN PASSWORD 'secret@1'", "-c", "CREATE DATABASE game OWNER game"];
    let socket = format!("{}&port={port}", cluster.database().url());
    assert!(std::process::Command::new("psql").arg("-Xq").args(sql).arg(socket).status().unwrap().success());

    let root = |name: &str| format!("sslmode=verify-full&sslrootcert={}", roots.path().join(name).display());
    for (password, host, query, refusal) in [
        ("secret%401", "localhost", String::new(), None),
        ("secret%401", "localhost", "sslmode=require".to_owned(), None),
        ("secret%401", "localhost", root("own"), None),
        ("secret%401", "localhost", root("other"), Some("certificate")),
        ("secret%401", "127.0.0.1", root("own"), Some("not valid for name")),
        ("secret%401", "localhost", "sslmode=disable".to_owned(), Some("no encryption")),
        ("secret%402", "localhost", root("own"), Some("password authentication failed")),
    ] {
        let url = format!("postgres://game:{password}@{host}:{port}/game?hostaddr=127.0.0.1&{query}");
        match (Database::connect(&url).and_then(|database| database.into_world("north")), refusal) {
            (Ok(world), None) => drop(Store::open_in(world, &mut game(), WorldOptions::default()).unwrap()),
            (Err(error), Some(words)) => {
                let shown = format!("{error} {error:?}");
                assert!(shown.contains(words) && !shown.contains("secret"), "{shown}");
            }
            (outcome, _) => panic!("{url}: {outcome:?}"),
        }
    }
}
