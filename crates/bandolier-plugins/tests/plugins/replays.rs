//! A match with plugins is verified without them.

use bandolier::{Command, Event, Phase};
use bandolier_plugins::Source;

use crate::server::Server;

/// Does all that a plugin can to a game, by chance and by the clock.
const MEDDLER: &str = r#"
    local function spot() return { math.random() * 20, 0, bandolier.time() % 10 } end
    local throws = 0
    bandolier.before("throw", function() throws += 1 return throws % 3 ~= 0, `No {math.random()}` end)
    bandolier.before("damage", function(it) it.amount = math.random(3) return math.random(4) > 1 end)
    bandolier.before("projectile", function(it)
        it.velocity, it.fuse, it.range, it.power = spot(), math.random(), 5 + math.random(), math.random()
    end)
    bandolier.useable("Bandage", {}, function(use) bandolier.heal(use.player, math.random(20)) end)
    bandolier.on("joined", function(it)
        bandolier.give(it.player, "Bandage")
        bandolier.dress(it.player, "Vest", { quality = math.random(100) })
        bandolier.every(0.7, function()
            bandolier.give(it.player, "Frag")
            bandolier.give(it.player, "Beans", 1, { data = math.random() })
            for _, stack in bandolier.inventory(it.player) do
                if stack.item == "Beans" then bandolier.set_data(it.player, stack.id, os.time()) end
            end
            bandolier.take(it.player, "Beans")
            bandolier.drop(spot(), "Beans")
            bandolier.hurt(it.player, 1)
            bandolier.teleport(it.player, spot())
            bandolier.blast(spot(), "Frag", it.player)
            bandolier.set_group(it.player, math.random(5))
        end)
    end)"#;

#[test]
fn all_that_a_plugin_does_is_in_the_recording() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Server::open(folder.path(), &[Source::new("meddler", MEDDLER)]);
    let guests = ["Ash", "Bo"].map(|name| server.join(name, name));
    for _ in 0..120 {
        for guest in guests {
            let session = server.session(guest);
            let [bandage, frag] = ["Bandage", "Frag"].map(|name| session.catalog().find(name).unwrap());
            let next = if session.player().inventory().count(bandage) > 0 { bandage } else { frag };
            match session.hand().map(|hand| hand.phase()) {
                None => session.submit(Command::Equip(next.into())),
                Some(Phase::Idle) => session.submit(Command::Primary),
                Some(_) => {}
            }
        }
        server.play(5);
    }
    assert!(!server.console("plugins").contains("failure"));
    let has = |is_wanted: fn(&Event) -> bool| server.events.iter().any(is_wanted);
    assert!(has(|it| matches!(it, Event::Thrown { .. })) && has(|it| matches!(it, Event::Signal { .. })));
    assert!(has(|it| matches!(it, Event::Damaged(_))));
    assert!(has(|it| it.refusal_message().is_some_and(|words| words.starts_with("No 0."))));
    server.close_and_verify(folder.path());
}
