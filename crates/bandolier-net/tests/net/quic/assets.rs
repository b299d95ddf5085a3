//! A level over real sockets, and on disk.

use std::fs;
use std::time::{Duration, SystemTime};

use bandolier_net::quic::{AssetFolder, Dialer, Listener, Pins};
use bandolier_net::{Asset, AssetCache, Client, Login, Progress, Server, ServerConfig};

use super::{identity, wait};
use crate::assets::level;
use crate::other_world::{Abacus, Beads};

#[test]
fn a_level_is_downloaded_once_unless_its_file_is_damaged() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Abacus::new());
    game.beads.level = Some(level(3 << 20));
    let mut server = Server::new(&game, ServerConfig::default());
    let mut listener = Listener::bind(([127, 0, 0, 1], 0).into(), &identity(0)).unwrap();
    let dialer = Dialer::new(&listener.local_addr().to_string(), Pins::in_memory()).unwrap();
    let mut is_downloaded = || {
        let mut client = Client::<Beads>::new(Login::new("Ash")).with_asset_cache(AssetFolder::new(folder.path()));
        let (mut connection, mut downloaded) = (dialer.dial(&identity(1)), false);
        wait(|| {
            listener.receive(&mut server);
            server.feed(&mut game);
            game.tick();
            server.publish(&game, &mut listener);
            connection.receive(&mut client);
            assert_eq!(client.ended(), None);
            downloaded |= matches!(client.progress(), Progress::Downloading { .. });
            client.session().is_some()
        });
        assert!(client.session().unwrap().world().level == game.beads.level);
        downloaded
    };
    assert_eq!([is_downloaded(), is_downloaded()], [true, false]);
    fs::write(fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path(), "damaged").unwrap();
    assert_eq!([is_downloaded(), is_downloaded()], [true, false]);
}

#[test]
fn a_full_folder_loses_the_asset_that_was_unused_for_longest_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, [a, b, c]) =
        (AssetFolder::new(folder.path()).with_limit(250), [1, 2, 3].map(|it| Asset::new([it; 100]).unwrap()));
    fs::write(folder.path().join("notes.txt"), [0; 1000]).unwrap();
    cache.put(&a);
    cache.put(&b);
    for entry in fs::read_dir(folder.path()).unwrap() {
        let file = fs::File::options().write(true).open(entry.unwrap().path()).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(100)).unwrap();
    }
    cache.get(&a.hash()).unwrap();
    cache.put(&c);
    assert_eq!([a, b, c].map(|it| cache.get(&it.hash()).is_some()), [true, false, true]);
    assert!(folder.path().join("notes.txt").exists());
}
