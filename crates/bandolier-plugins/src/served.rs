//! Plugins on a server.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;
use std::{fmt, thread};

use bandolier::{
    Attempt, BodyId, Damage, Edit, Engine, Geometry, Hooks, Player, PlayerId, Projectile, Refusal, Vec3, Verdict, View,
};
use bandolier_dat::printable;
use bandolier_net::Goodbye;
use bandolier_server::{Call, ConsoleCommand, GameMode, Records, Service, TransferError};
use bandolier_world::Names;

use crate::host::Host;
use crate::runtime::{CommandLine, OWN_COMMAND, Runtime, Setup};
use crate::store::Store;
use crate::useable::PluginUseable;
use crate::{Note, NoteKind, PluginError, Scriptable, Source, source};

/// Between two looks at the folder. A change counts once two in a row agree, so a save in several steps is one change.
const WATCH_PERIOD: Duration = Duration::from_millis(200);

/// The plugins of one [`Service`], as its [`GameMode`].
///
/// They add their commands and the command `plugins` to the service, and check its logins. Add the game's own commands
/// and useables first, so that no plugin can take their names.
pub struct Plugins(Arc<Mutex<Served>>);

struct Served {
    runtime: Runtime,
    folder: Option<PathBuf>,
    sources: Vec<Source>,
    /// Whether the next turn has new sources to load.
    is_outdated: bool,
    /// Those that the service has been given.
    commands: Vec<String>,
}

impl Plugins {
    /// Starts the plugins in a [folder](Source::read_folder), and a thread that reloads each when its files change.
    ///
    /// # Errors
    ///
    /// If the folder can't be read, or as for [`new`](Self::new).
    pub fn from_folder<G: Scriptable>(service: &mut Service<G>, folder: impl AsRef<Path>) -> Result<Self, PluginError> {
        let folder = folder.as_ref();
        let stamps = source::stamps(folder);
        let plugins = Self::new(service, read_and_warn(folder)?)?;
        plugins.lock().folder = Some(folder.to_owned());
        let (served, watched) = (Arc::downgrade(&plugins.0), folder.to_owned());
        let watcher = thread::Builder::new().name("plugins".to_owned()).spawn(move || {
            let (mut latest, mut loaded) = (stamps.clone(), stamps);
            while served.strong_count() > 0 {
                thread::sleep(WATCH_PERIOD);
                let before = std::mem::replace(&mut latest, source::stamps(&watched));
                if latest == before && latest != loaded {
                    loaded = before;
                    read_again(&watched, &served);
                }
            }
        });
        watcher.map_err(|cause| PluginError::Folder { path: folder.to_owned(), cause })?;
        Ok(plugins)
    }

    /// Starts these plugins. One that doesn't load is logged and left out.
    ///
    /// # Errors
    ///
    /// If a settings file has a mistake, or a plugin with `on_error = "refuse"` doesn't load.
    pub fn new<G: Scriptable>(service: &mut Service<G>, sources: Vec<Source>) -> Result<Self, PluginError> {
        let server_commands = service.command_names().map(str::to_owned).collect();
        let mut runtime =
            Runtime::new(service, Setup { ground: G::ground(), server_commands, epoch: None, seed: None });
        runtime.start(service, sources.clone())?;
        let served = Served { runtime, folder: None, sources, is_outdated: false, commands: Vec::new() };
        let plugins = Self(Arc::new(Mutex::new(served)));

        let own = plugins.share();
        let help = "list the plugins, or start them all afresh";
        service.add_command(ConsoleCommand::new(OWN_COMMAND, "[reload]", help, move |service, call| {
            own.run_command(service, call)
        }));
        let own = plugins.share();
        service.add_login_check(move |service, pending| {
            own.lock().runtime.check_login(service, pending.account, &pending.login.name)
        });
        plugins.add_commands(service);
        Ok(plugins)
    }

    /// Has the next turn make these the plugins. One that is unchanged goes on, and so does one whose new version fails.
    pub fn reload(&self, sources: Vec<Source>) {
        let mut served = self.lock();
        (served.sources, served.is_outdated) = (sources, true);
    }

    /// The names of the plugins that have a store in this service's world, whether or not they are running.
    pub fn with_stores<G: Scriptable>(service: &mut Service<G>) -> Vec<String> {
        Store::read_all(service.records()).into_keys().collect()
    }

    fn share(&self) -> Self {
        Self(self.0.clone())
    }

    fn lock(&self) -> MutexGuard<'_, Served> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_command<G: Scriptable>(&self, service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
        match call.arguments()[..] {
            [] => call.mark_as_query(),
            ["reload"] => {
                let Served { runtime, folder, sources, .. } = &mut *self.lock();
                if let Some(folder) = folder {
                    *sources = read_and_warn(folder).map_err(|error| error.to_string())?;
                }
                runtime.reload(service, sources.clone(), true);
            }
            _ => return Err(call.usage()),
        }
        self.add_commands(service);
        Ok(self.lock().runtime.describe())
    }

    /// Brings the service's table of commands up to date.
    fn add_commands<G: Scriptable>(&self, service: &mut Service<G>) {
        let Served { runtime, commands, .. } = &mut *self.lock();
        if !std::mem::take(&mut runtime.are_commands_new) {
            return;
        }
        for name in commands.drain(..) {
            service.remove_command(&name);
        }
        for (name, _, command) in runtime.commands() {
            let (own, own_name) = (self.share(), name.to_owned());
            let added = ConsoleCommand::new(name, &command.usage, &command.help, move |service, call| {
                let is_admin = service.is_admin(call.caller());
                own.lock().runtime.run_command(service, CommandLine { name: &own_name, call, is_admin })
            });
            service.add_command(if command.is_for_everyone { added.for_everyone() } else { added });
            commands.push(name.to_owned());
        }
    }
}

fn read_and_warn(folder: &Path) -> Result<Vec<Source>, PluginError> {
    for warning in Source::stray_files(folder) {
        tracing::warn!("{warning}");
    }
    Source::read_folder(folder)
}

/// A folder that is missing for a moment, as during a deployment, removes no plugin.
fn read_again(folder: &Path, served: &Weak<Mutex<Served>>) {
    match (read_and_warn(folder), served.upgrade()) {
        (Ok(sources), Some(served)) => Plugins(served).reload(sources),
        (Err(error), Some(_)) => tracing::warn!("{error}"),
        (_, None) => {}
    }
}

impl<G: Scriptable> GameMode<G> for Plugins {
    fn turn(&mut self, service: &mut Service<G>) {
        {
            let Served { runtime, sources, is_outdated, .. } = &mut *self.lock();
            runtime.turn(service, None);
            if std::mem::take(is_outdated) {
                runtime.reload(service, sources.clone(), false);
            }
        }
        self.add_commands(service);
    }
}

#[deny(clippy::missing_trait_methods)]
impl Hooks for Plugins {
    fn attempt(&mut self, player: &Player, attempt: &Attempt<'_>, view: &View<'_>) -> Verdict {
        self.lock().runtime.attempt(player, attempt, view)
    }

    fn veto_reason(&mut self) -> Option<String> {
        self.lock().runtime.veto_reason()
    }

    fn damage(&mut self, damage: &mut Damage, view: &View<'_>) -> Verdict {
        self.lock().runtime.damage(damage, view)
    }

    fn projectile_spawned(&mut self, thrower: &Player, projectile: &mut Projectile, view: &View<'_>) {
        self.lock().runtime.projectile_spawned(thrower, projectile, view);
    }
}

impl fmt::Debug for Plugins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plugins").finish_non_exhaustive()
    }
}

impl<G: Scriptable> Host for Service<G> {
    fn engine(&self) -> &Engine {
        self.game().engine()
    }

    fn geometry(&self) -> &dyn Geometry {
        self.game().geometry()
    }

    fn health(&self, body: BodyId) -> Option<u32> {
        Some(self.game().body(body)?.health)
    }

    fn changed_bodies(&self) -> &[BodyId] {
        self.game().changed_bodies()
    }

    fn player_name(&self, player: PlayerId) -> &str {
        self.game().name(player)
    }

    fn body_names(&self) -> Option<&Names> {
        Some(self.store()?.names())
    }

    fn records(&mut self) -> &mut Records {
        Service::records(self)
    }

    fn edit(&mut self, edit: Edit) -> Result<(), Refusal> {
        Service::edit(self, edit)
    }

    fn heal(&mut self, body: BodyId, amount: u32) -> Result<(), Refusal> {
        self.apply(G::heal(body, amount).ok_or(Refusal::Vetoed)?)
    }

    fn teleport(&mut self, body: BodyId, to: Vec3) -> Result<(), Refusal> {
        self.apply(G::teleport(body, to).ok_or(Refusal::Vetoed)?)
    }

    fn transfer(&mut self, player: PlayerId, world: &str, exit: Option<Vec3>) -> Result<(), TransferError> {
        self.transfer_to(player, world, exit)
    }

    fn add_useable(&mut self, name: &str, useable: PluginUseable) {
        Service::add_useable(self, name, useable);
    }

    fn deliver(&mut self, Note { plugin, kind, text }: Note) {
        let plugin = printable(&plugin);
        match kind {
            NoteKind::Said => self.announce(&text),
            NoteKind::Told(player) => self.tell(player, &text),
            NoteKind::Kicked(player) => {
                if let Some(connection) = self.server().connection_of(player) {
                    self.server_mut().disconnect(connection, Goodbye::Refused(text));
                }
            }
            NoteKind::Logged => tracing::info!("{plugin}.luau: {text}"),
            NoteKind::Changed => tracing::info!("{text}"),
            NoteKind::Failed => tracing::error!("{text}"),
        }
    }
}
