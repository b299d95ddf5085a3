-- What the worlds of a fleet share. Their own rows are in a schema for each format, such as bandolier_v2.

CREATE TABLE bandolier.fleet (
    is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only),
    key bytea CHECK (length(key) = 32), -- The secret that clients know every server by.
    last_ruling bigint NOT NULL DEFAULT 0
);
INSERT INTO bandolier.fleet DEFAULT VALUES;

CREATE TABLE bandolier.worlds (
    id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    name text NOT NULL UNIQUE,
    game text NOT NULL DEFAULT '',
    format integer, -- NULL until its first save.
    fence bigint NOT NULL DEFAULT 0, -- It rises whenever the lease passes on. Every write names the one that it has.
    last_commit bigint NOT NULL DEFAULT 0, -- Under this fence.
    lease interval, -- NULL if no server has it.
    renewed_at timestamptz NOT NULL DEFAULT now(),
    address text,
    players bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 10); -- Each row is rewritten at every save, which is cheapest within its page.

-- Only the database's clock counts. No server could renew while the database was down, so a restart starts each afresh.
CREATE FUNCTION bandolier.is_leased(world bandolier.worlds) RETURNS boolean LANGUAGE sql AS $$
    SELECT coalesce(greatest(world.renewed_at, pg_postmaster_start_time()) + world.lease > clock_timestamp(), false)
$$;

-- Whether it is worth sending a client there.
CREATE FUNCTION bandolier.is_up(world bandolier.worlds) RETURNS boolean LANGUAGE sql AS $$
    SELECT world.lease IS NOT NULL AND world.address IS NOT NULL
        AND world.renewed_at + least(world.lease, interval '5 seconds') > clock_timestamp()
$$;

CREATE TABLE bandolier.accounts (
    account bytea PRIMARY KEY CHECK (length(account) = 32),
    world integer NOT NULL REFERENCES bandolier.worlds,
    parcel bytea, -- All that they brought, until that world has saved it as its own.
    serial bigint NOT NULL DEFAULT 0, -- How often they have moved.
    sender integer REFERENCES bandolier.worlds -- Where the parcel goes back to, if that world's server dies first.
);
CREATE INDEX ON bandolier.accounts (world);
CREATE INDEX ON bandolier.accounts (world) WHERE parcel IS NOT NULL;
CREATE INDEX ON bandolier.accounts (sender) WHERE sender IS NOT NULL;

-- A place that is asked of a world for a player who is about to come.
CREATE TABLE bandolier.reservations (
    account bytea PRIMARY KEY,
    world integer NOT NULL REFERENCES bandolier.worlds,
    expires_at timestamptz NOT NULL,
    is_granted boolean -- NULL until that world's server has answered.
);
CREATE INDEX ON bandolier.reservations (world);

-- Bans, mutes, admins and the whitelist.
CREATE TABLE bandolier.rulings (
    key text PRIMARY KEY,
    value text NOT NULL, -- JSON
    serial bigint NOT NULL -- From fleet.last_ruling, whose lock makes them appear in order.
);
CREATE INDEX ON bandolier.rulings (serial);
