//! How the netcode reaches a game: an [`Authority`] on the server and a [`Replica`] on each client.

use std::fmt::Debug;

use bandolier::{Account, BodyId, Command, Engine, Geometry, PlayerId, Pose};
use glam::{Quat, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Asset, LoadedAsset};

/// A value that can be sent. Every float in one that arrives is finite and at most 10¹⁵ in size.
///
/// The encoding doesn't describe itself, so serde's `flatten`, `untagged`, `tag` and `skip_serializing_if` don't work.
pub trait Wire: Clone + Debug + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static {}

impl<T: Clone + Debug + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static> Wire for T {}

/// What a client needs to know of one body.
///
/// A body that doesn't walk can still move, as a vehicle, a door or a lift does. List it among the
/// [`changed_bodies`](Authority::changed_bodies) on each tick that it moves. While only its position and rotation
/// change, they are streamed and interpolated, and when it comes to rest they are sent exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyState<Shape> {
    /// What it is. It is sent again when it changes.
    pub shape: Shape,
    /// Where it is.
    pub position: Vec3,
    /// Its health, which is cheap to send by itself.
    pub health: u32,
    /// Whether it is among the [`walkers`](Authority::walkers).
    pub walks: bool,
    /// How it is turned. That of a walker is not streamed: a player's aim is sent instead.
    #[serde(default, with = "crate::wire::pose::compact_rotation")]
    pub rotation: Quat,
}

impl<Shape> BodyState<Shape> {
    /// A body that doesn't walk and is not turned.
    pub fn still(shape: Shape, position: Vec3, health: u32) -> Self {
        Self { shape, position, health, walks: false, rotation: Quat::IDENTITY }
    }

    /// A body that doesn't walk, at any pose.
    pub fn rigid(shape: Shape, pose: Pose, health: u32) -> Self {
        Self { rotation: pose.rotation, ..Self::still(shape, pose.position, health) }
    }

    /// A character, whose position is streamed and interpolated.
    pub fn walking(shape: Shape, position: Vec3, health: u32) -> Self {
        Self { shape, position, health, walks: true, rotation: Quat::IDENTITY }
    }

    /// Its position and rotation.
    pub fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: self.rotation }
    }
}

/// A client's copy of the part of the world that is near its player. `bandolier_world::World` is one.
///
/// What it is given comes from the server: floats are finite, but a shape or a motion may be any that decodes, and an
/// id may be of no body.
pub trait Replica: Geometry + Debug + Sized {
    /// What never changes, sent once at join.
    type Map: Wire;
    /// What a body is, apart from its pose and health.
    type Shape: Wire;
    /// One tick of movement input. The server takes any value that decodes, so none may be an advantage.
    ///
    /// One of more than 128 bytes is a compile error, because a frame must fit in a datagram.
    type Steer: Wire + Copy + Default;
    /// Everything that decides how the player's own body moves next.
    ///
    /// One of more than 512 bytes is a compile error, because it is in every datagram from the server.
    type Motion: Wire + Copy;

    /// Raise it whenever [`predict`](Self::predict) or the meaning of a value changes between releases of your game.
    /// A change to the four types above is noticed without it.
    ///
    /// A client with another number is refused with [`Goodbye::GameVersion`](crate::Goodbye::GameVersion).
    const VERSION: u32 = 0;

    /// A world with no bodies.
    fn from_map(map: Self::Map) -> Self;

    /// Decodes the server's [`asset`](Authority::asset), whose bytes may be anything. The error is shown to the player.
    ///
    /// It may take seconds: over QUIC it runs on a thread of its own, and the player joins only afterwards.
    fn load_asset(_bytes: &[u8]) -> Result<LoadedAsset, String> {
        Err("this game has no use for one".into())
    }

    /// Takes what [`load_asset`](Self::load_asset) returned, just after [`from_map`](Self::from_map).
    fn set_asset(&mut self, _asset: LoadedAsset) {}

    /// How far a shape reaches from its position. Large ones are sent to every client, wherever it is.
    fn reach(shape: &Self::Shape) -> f32;

    /// Adds or replaces a body.
    fn put(&mut self, id: BodyId, body: &BodyState<Self::Shape>);

    /// Moves a body that doesn't walk to its interpolated pose, on each tick that it is in motion. Nothing else of it has
    /// changed. The default replaces it; override that if moving is cheaper than building.
    fn move_body(&mut self, id: BodyId, body: &BodyState<Self::Shape>) {
        self.put(id, body);
    }

    /// Removes a body.
    fn forget(&mut self, id: BodyId);

    /// Moves another character to its interpolated position.
    fn set_position(&mut self, id: BodyId, position: Vec3);

    /// Gives the player's own body its predicted motion.
    fn set_motion(&mut self, id: BodyId, motion: Self::Motion);

    /// Moves a motion by one tick, exactly as the server does.
    fn predict(&self, motion: &mut Self::Motion, steer: Self::Steer, speed_multiplier: f32);

    /// Where a motion has the body.
    fn position(motion: &Self::Motion) -> Vec3;
}

/// Encoding makes a value at most half as large again, which leaves room for the rest of its datagram.
pub(crate) const fn check_sizes<R: Replica>() {
    assert!(size_of::<R::Steer>() <= 128, "`Replica::Steer` is larger than 128 bytes");
    assert!(size_of::<R::Motion>() <= 512, "`Replica::Motion` is larger than 512 bytes");
}

/// The server's game. `bandolier_world::Game` is one.
///
/// Its tick must move bodies first and run the [`Engine`] second, because that is the order in which clients predict.
pub trait Authority: Sync {
    /// What its clients keep.
    type Replica: Replica;

    /// The rules.
    fn engine(&self) -> &Engine;

    /// What clients are sent at join.
    fn map(&self) -> <Self::Replica as Replica>::Map;

    /// What is too large for the map, such as a level. It is asked for once, when the server is made.
    fn asset(&self) -> Option<Asset> {
        None
    }

    /// Gives a player a body and brings them online. An earlier login of the account has been made to leave.
    fn join(&mut self, account: Account, name: &str) -> PlayerId;

    /// Takes a player offline and removes their body. The game itself may have done so already.
    fn leave(&mut self, player: PlayerId);

    /// The name under which a player joined.
    fn name(&self, player: PlayerId) -> &str;

    /// Passes a command to the engine.
    fn submit(&mut self, player: PlayerId, command: Command);

    /// Sets a player's movement input, until the next call.
    fn steer(&mut self, player: PlayerId, steer: <Self::Replica as Replica>::Steer);

    /// Brings a player back to life, if they are dead and the game allows it.
    fn respawn(&mut self, player: PlayerId);

    /// The motion of a player's body.
    fn motion(&self, body: BodyId) -> Option<<Self::Replica as Replica>::Motion>;

    /// One body, unless it is gone.
    fn body(&self, id: BodyId) -> Option<BodyState<<Self::Replica as Replica>::Shape>>;

    /// Every body. It is asked for when the server is made, and again only if a tick goes unpublished.
    fn bodies(&self) -> impl Iterator<Item = BodyId>;

    /// The bodies that the last tick added, removed, moved or changed, other than by walking: sorted, once each.
    fn changed_bodies(&self) -> &[BodyId];

    /// Every character and its position. Players' bodies must be among them.
    fn walkers(&self) -> impl Iterator<Item = (BodyId, Vec3)>;
}

/// One call that a [`Server`](crate::Server) makes on its game. Recorded in order, these replay what players did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PlayerInput<Steer> {
    /// [`Authority::join`].
    Join(Account, String),
    /// [`Authority::leave`].
    Leave(PlayerId),
    /// [`Authority::submit`].
    Command(PlayerId, Command),
    /// [`Authority::steer`]. There is one for each input frame, even if it repeats the last.
    Steer(PlayerId, Steer),
    /// [`Authority::respawn`].
    Respawn(PlayerId),
}

impl<Steer: Copy> PlayerInput<Steer> {
    /// Makes the call, and returns the player whom it was for.
    pub fn apply<A: Authority<Replica: Replica<Steer = Steer>>>(&self, game: &mut A) -> PlayerId {
        match *self {
            Self::Join(account, ref name) => game.join(account, name),
            Self::Leave(player) => {
                game.leave(player);
                player
            }
            Self::Command(player, command) => {
                game.submit(player, command);
                player
            }
            Self::Steer(player, steer) => {
                game.steer(player, steer);
                player
            }
            Self::Respawn(player) => {
                game.respawn(player);
                player
            }
        }
    }
}
