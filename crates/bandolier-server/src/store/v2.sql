-- Version 2: a world can be any game's. What is particular to one game is in `records`.

ALTER TABLE settings ADD COLUMN game TEXT NOT NULL DEFAULT 'bandolier';

-- Rules that were added since take their values from the preset.
UPDATE settings SET rules = 'preset = "classic"' || char(10) || rules
WHERE instr(rules, 'player_falloff = "quadratic"') AND NOT instr(rules, 'preset');

CREATE TABLE records (
    kind TEXT NOT NULL,
    key TEXT NOT NULL, -- JSON, or the name of a blob.
    version INTEGER NOT NULL,
    value ANY NOT NULL, -- JSON, or the bytes of a blob.
    waiting INTEGER NOT NULL -- It doesn't decode, or didn't when its key was taken.
) STRICT;
CREATE UNIQUE INDEX records_by_key ON records (kind, key) WHERE NOT waiting;

-- The ready-made world's own tables become its records.

INSERT OR IGNORE INTO records
SELECT 'bandolier.map', 'null', 1, json_object(
    'spawn_points', json((SELECT json_group_array(json_array(x, y, z) ORDER BY rowid) FROM spawn_points)),
    'safe_zones', json((
        SELECT json_group_array(json_object('center', json_array(x, y, z), 'radius', radius) ORDER BY rowid)
        FROM safe_zones
    ))
), 0 FROM world;

INSERT OR IGNORE INTO records
SELECT 'bandolier.kit', 'null', 1, (
    SELECT json_group_array(json_object(
        'item', item, 'quality', quality, 'state', lower(hex(state)), 'count', count,
        'worn', json(iif(worn, 'true', 'false'))
    ) ORDER BY rowid) FROM kit
), 0 FROM world;

INSERT INTO records
SELECT 'bandolier.creature', CAST(body AS TEXT), 1, json_object(
    'kind', kind, 'position', json_array(x, y, z), 'velocity', json_array(vx, vy, vz),
    'grounded', json(iif(grounded, 'true', 'false')), 'health', health, 'max_health', max_health,
    'speed_multiplier', speed_multiplier, 'temper', temper,
    'nest', json(iif(nest_x IS NULL, NULL, json_object('at', json_array(nest_x, nest_y, nest_z), 'delay', respawn_ticks)))
), 0 FROM creatures;

INSERT INTO records
SELECT 'bandolier.block', CAST(body AS TEXT), 1, json_object(
    'kind', kind, 'center', json_array(x, y, z), 'size', json_array(size_x, size_y, size_z), 'yaw', yaw,
    'health', health, 'blocks_walking', json(iif(blocks_walking, 'true', 'false'))
), 0 FROM blocks;

INSERT INTO records
SELECT 'bandolier.buildable_size', CAST(body AS TEXT), 1, json_array(size_x, size_y, size_z), 0 FROM buildables;

DROP TABLE spawn_points;
DROP TABLE safe_zones;
DROP TABLE kit;
DROP TABLE creatures;
DROP TABLE blocks;
ALTER TABLE buildables DROP COLUMN size_x;
ALTER TABLE buildables DROP COLUMN size_y;
ALTER TABLE buildables DROP COLUMN size_z;

-- The vehicle that a charge is on, and where on it.
ALTER TABLE buildables ADD COLUMN mount INTEGER;
ALTER TABLE buildables ADD COLUMN mount_x REAL;
ALTER TABLE buildables ADD COLUMN mount_y REAL;
ALTER TABLE buildables ADD COLUMN mount_z REAL;
ALTER TABLE buildables ADD COLUMN mount_yaw REAL;

-- NULL for a stack that never expires.
ALTER TABLE stacks ADD COLUMN dropped_at INTEGER;

-- A stack's `place` can now be 'stored', in the chest whose body is in `mannequin`, and its `page` can be a pouch, which
-- its player's `profile` describes. What a bag holds is a JSON list of item, quality, state, count, x, y and rotated.
ALTER TABLE stacks ADD COLUMN contents TEXT;

-- When a timed charge fires, and how many times a projectile has gone off.
ALTER TABLE buildables ADD COLUMN fires_at INTEGER;
ALTER TABLE projectiles ADD COLUMN bursts INTEGER NOT NULL DEFAULT 0;

CREATE TABLE fires (
    id INTEGER PRIMARY KEY,
    item TEXT NOT NULL, -- What left it.
    x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL,
    radius REAL NOT NULL,
    damage INTEGER NOT NULL, -- Each second.
    instigator INTEGER,
    lit_at INTEGER NOT NULL,
    ends_at INTEGER NOT NULL
) STRICT;

-- Every item in existence, once each.
DROP VIEW IF EXISTS items;
CREATE VIEW items AS
SELECT name, item, count, quality, state, place, player, waiting FROM (
    SELECT item, count, quality, state, place, player, waiting FROM stacks
    UNION ALL
    SELECT value ->> 'item', value ->> 'count', value ->> 'quality', value ->> 'state', 'packed', player, waiting
    FROM stacks, json_each(contents)
    UNION ALL
    SELECT item, 1, quality, state, 'placed', owner, waiting FROM buildables
) LEFT JOIN item_names USING (item);

-- Two stacks with one id are both kept, and one gets a new id when the world is opened.
DROP INDEX stacks_by_id;
CREATE INDEX stacks_by_id ON stacks (id) WHERE id IS NOT NULL;

-- Pairs the file with its write-ahead log: see stamp.rs.
CREATE TABLE log_stamp (previous BLOB NOT NULL, current BLOB NOT NULL, schema_version INTEGER NOT NULL) STRICT;
