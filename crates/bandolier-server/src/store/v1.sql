-- Version 1. Positions are in metres, times in ticks of 20 ms, and `item` is always a GUID.
-- A row that is `waiting` can't be in the game with the items now loaded, and is kept until it can.

CREATE TABLE world (
    tick INTEGER NOT NULL,
    last_body INTEGER NOT NULL -- No new body gets this id or a lower one.
) STRICT;

CREATE TABLE settings (
    rules TEXT NOT NULL, -- TOML
    economy_key TEXT
) STRICT;

CREATE TABLE item_names (item TEXT PRIMARY KEY, name TEXT NOT NULL) STRICT;

CREATE TABLE body_names (body INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;

CREATE TABLE spawn_points (x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL) STRICT;

CREATE TABLE safe_zones (x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL, radius REAL NOT NULL) STRICT;

CREATE TABLE kit (
    item TEXT NOT NULL, quality INTEGER NOT NULL, state BLOB NOT NULL,
    count INTEGER NOT NULL,
    worn INTEGER NOT NULL
) STRICT;

CREATE TABLE players (
    seat INTEGER PRIMARY KEY, -- Counts from 0, with no gaps. Other tables name a player by it.
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    x REAL, y REAL, z REAL, vx REAL, vy REAL, vz REAL, grounded INTEGER, health INTEGER, max_health INTEGER,
    profile TEXT -- JSON: group, boost, cosmetics and throw modifiers.
) STRICT;

CREATE TABLE creatures (
    body INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL, vx REAL NOT NULL, vy REAL NOT NULL, vz REAL NOT NULL,
    grounded INTEGER NOT NULL, health INTEGER NOT NULL, max_health INTEGER NOT NULL,
    speed_multiplier REAL NOT NULL,
    temper TEXT,
    nest_x REAL, nest_y REAL, nest_z REAL, respawn_ticks INTEGER
) STRICT;

CREATE TABLE blocks (
    body INTEGER PRIMARY KEY,
    kind TEXT, -- NULL if it is indestructible.
    x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL,
    size_x REAL NOT NULL, size_y REAL NOT NULL, size_z REAL NOT NULL,
    yaw REAL NOT NULL, health INTEGER NOT NULL,
    blocks_walking INTEGER NOT NULL
) STRICT;

CREATE TABLE buildables (
    body INTEGER PRIMARY KEY,
    item TEXT NOT NULL, quality INTEGER NOT NULL, state BLOB NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL,
    size_x REAL NOT NULL, size_y REAL NOT NULL, size_z REAL NOT NULL,
    yaw REAL NOT NULL, health INTEGER NOT NULL,
    owner INTEGER,
    owner_group INTEGER NOT NULL,
    pose INTEGER,
    cosmetics TEXT, -- JSON: a GUID for each slot.
    waiting INTEGER NOT NULL
) STRICT;

CREATE TABLE stacks (
    item TEXT NOT NULL, quality INTEGER NOT NULL, state BLOB NOT NULL,
    count INTEGER NOT NULL,
    place TEXT NOT NULL, -- carried, worn, mannequin or ground
    id INTEGER,
    player INTEGER,
    mannequin INTEGER,
    slot TEXT,
    page TEXT, cell_x INTEGER, cell_y INTEGER, rotated INTEGER,
    x REAL, y REAL, z REAL,
    waiting INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX stacks_by_id ON stacks (id) WHERE id IS NOT NULL;
CREATE INDEX stacks_by_player ON stacks (player) WHERE player IS NOT NULL;
CREATE INDEX stacks_by_mannequin ON stacks (mannequin) WHERE mannequin IS NOT NULL;

CREATE TABLE projectiles (
    thrower INTEGER NOT NULL, serial INTEGER NOT NULL,
    item TEXT NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL, vx REAL NOT NULL, vy REAL NOT NULL, vz REAL NOT NULL,
    rests_on INTEGER, also_rests_on INTEGER,
    stuck_to INTEGER, offset_x REAL, offset_y REAL, offset_z REAL,
    thrown_at INTEGER NOT NULL,
    ends_at INTEGER,
    blast TEXT, -- JSON, where it is not the item's own.
    ragdoll INTEGER,
    waiting_since INTEGER -- Its fuse has stood still from this tick on.
) STRICT;
CREATE INDEX projectiles_by_id ON projectiles (thrower, serial);

-- Every item in existence, once each.
CREATE VIEW items AS
SELECT name, item, count, quality, state, place, player, waiting FROM (
    SELECT item, count, quality, state, place, player, waiting FROM stacks
    UNION ALL
    SELECT item, 1, quality, state, 'placed', owner, waiting FROM buildables
) LEFT JOIN item_names USING (item);
