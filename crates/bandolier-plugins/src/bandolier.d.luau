-- The API of Bandolier's server plugins, for luau-lsp. `bandolier plugin-types` prints this file.

-- Metres along x, y (up) and z.
export type Point = { number }
export type Place = Point | vector
export type Kind = "player" | "zombie" | "animal" | "barricade" | "structure" | "vehicle" | "resource" | "object"
-- 0 is no group. One above 2^53 is text, so that it loses no digits.
export type Group = number | string

export type Stack = { id: number, item: string, count: number, quality: number, data: any }
export type GroundStack = { id: number, item: string, count: number, quality: number, data: any, at: Point }
export type Item = { name: string, display_name: string, type: string, stack_size: number, keys: { [string]: string } }
export type ItemOptions = { quality: number?, data: any }

export type Player = {
	name: string,
	display_name: string,
	account: string,
	online: boolean,
	alive: boolean,
	health: number,
	at: Point?,
	aim: Point,
	group: Group,
	holds: Stack?,
	wears: { [string]: string },
}

export type Body = {
	name: string,
	kind: Kind | "solid",
	at: Point,
	health: number?,
	item: string?,
	owner: string?,
	group: Group,
	-- Only from `near`.
	distance: number?,
}

export type Call = { player: string?, is_admin: boolean, arguments: { string }, text: string }
export type Use = { tick: number, player: string, item: string }

-- What `on` gives its handler.
export type PlayerEvent = { tick: number, event: string, player: string }
export type RefusedEvent = { tick: number, event: string, player: string, reason: string, message: string }
export type HandEvent = { tick: number, event: string, player: string, item: string }
export type ActionEvent = {
	tick: number,
	event: string,
	player: string,
	item: string,
	action: string,
	swing: string?,
	button: string?,
}
export type PutAwayEvent = { tick: number, event: string, player: string, item: string, reason: string }
export type SignalEvent = {
	tick: number,
	event: string,
	player: string,
	item: string,
	name: string,
	value: number,
	at: Point?,
	target: string?,
}
export type WornEvent = {
	tick: number,
	event: string,
	player: string,
	slot: string,
	item: string,
	quality: number,
	dye: string?,
	state: string?,
	skin: number?,
	mythic: number?,
	with_effect: boolean,
}
export type TookOffEvent = {
	tick: number,
	event: string,
	player: string,
	item: string,
	slot: string,
	with_effect: boolean,
}
export type SkinRejectedEvent = {
	tick: number,
	event: string,
	player: string,
	item: string,
	reason: string,
	message: string,
}
export type MannequinChangedEvent = {
	tick: number,
	event: string,
	player: string,
	mannequin: string,
	action: string,
	pose: string?,
	mirrored: boolean?,
}
export type ThrownEvent = {
	tick: number,
	event: string,
	player: string,
	item: string,
	projectile: string,
	at: Point,
	velocity: Point,
	smoke_radius: number?,
}
export type FumbledEvent = {
	tick: number,
	event: string,
	player: string,
	item: string,
	projectile: string,
	at: Point,
	overcooked: boolean,
}
export type BouncedEvent = {
	tick: number,
	event: string,
	projectile: string,
	item: string,
	body: string,
	at: Point,
	speed: number,
}
export type StuckEvent = { tick: number, event: string, projectile: string, item: string, body: string, at: Point }
export type ProjectileGoneEvent = {
	tick: number,
	event: string,
	projectile: string,
	item: string,
	at: Point,
	reason: string,
}
export type PlacedEvent = { tick: number, event: string, player: string?, item: string, body: string, at: Point }
export type SalvagedEvent = { tick: number, event: string, player: string, item: string, body: string }
export type SelectedEvent = { tick: number, event: string, player: string, charge: string }
export type DeselectedEvent = { tick: number, event: string, player: string, charge: string, evicted: boolean }
export type ChargeSkippedEvent = {
	tick: number,
	event: string,
	player: string,
	charge: string,
	reason: string,
	message: string,
}
export type ChargeFiredEvent = { tick: number, event: string, player: string, item: string, charge: string, at: Point }
export type ExplodedEvent = {
	tick: number,
	event: string,
	item: string,
	at: Point,
	range: number,
	instigator: string?,
	cause: string,
	effect: (string | number)?,
}
export type DamagedEvent = {
	tick: number,
	event: string,
	target: string,
	kind: Kind,
	amount: number,
	instigator: string?,
	item: string?,
	cause: string,
	attacker: string?,
	distance: number?,
	base: number?,
	falloff: number?,
	armor: number?,
}
export type SparedEvent = {
	tick: number,
	event: string,
	target: string,
	kind: Kind,
	item: string,
	distance: number,
	reason: string,
	cover: string?,
}
export type LaunchedEvent = {
	tick: number,
	event: string,
	target: string,
	velocity: Point,
	projectile: string?,
	item: string?,
}
export type DeathEvent = {
	tick: number,
	event: string,
	target: string,
	kind: Kind,
	player: string?,
	at: Point,
	killer: string?,
	item: string?,
	cause: string,
	attacker: string?,
	velocity: Point,
	ragdoll: number?,
}
export type FlashWentOffEvent = { tick: number, event: string, item: string, at: Point, instigator: string? }
export type FlashedEvent = {
	tick: number,
	event: string,
	player: string,
	strength: number,
	["until"]: number,
	instigator: string?,
}
export type NoiseEvent = { tick: number, event: string, at: Point, radius: number }
export type DroppedEvent = {
	tick: number,
	event: string,
	player: string?,
	item: string,
	count: number,
	at: Point,
	reason: string,
}
export type FellEvent = { tick: number, event: string, item: string, at: Point }
export type PickedUpEvent = { tick: number, event: string, player: string, item: string, count: number }
export type ItemCreatedEvent = { tick: number, event: string, player: string?, item: string, count: number }
export type ItemDestroyedEvent = {
	tick: number,
	event: string,
	player: string?,
	item: string,
	count: number,
	reason: string,
}
export type ChestEvent = { tick: number, event: string, player: string, target: string }
export type StorageEvent = { tick: number, event: string, player: string, item: string, count: number, target: string }
export type GarmentChangedEvent = {
	tick: number,
	event: string,
	player: string,
	slot: string,
	item: string,
	quality: number,
	dye: string?,
	state: string?,
	skin: number?,
	mythic: number?,
}
export type ChargeTriggeredEvent = {
	tick: number,
	event: string,
	owner: string?,
	item: string,
	charge: string,
	at: Point,
	cause: string,
	by: string?,
}
export type FireStartedEvent = {
	tick: number,
	event: string,
	fire: number,
	item: string,
	at: Point,
	radius: number,
	["until"]: number,
	instigator: string?,
}
export type FireEndedEvent = { tick: number, event: string, fire: number, item: string, at: Point }
export type AnyEvent = { tick: number, event: string, [string]: any }

-- What `before` gives its handler.
export type EquipAttempt = {
	tick: number,
	attempt: string,
	player: string,
	item: string,
	quality: number,
	dye: string?,
	state: string?,
}
export type ClothingAttempt = {
	tick: number,
	attempt: string,
	player: string,
	item: string,
	quality: number,
	dye: string?,
	state: string?,
	slot: string?,
}
export type StackAttempt = {
	tick: number,
	attempt: string,
	player: string,
	item: string,
	quality: number,
	dye: string?,
	state: string?,
	count: number,
}
export type UseAttempt = { tick: number, attempt: string, player: string, item: string, button: string }
export type ThrowAttempt = { tick: number, attempt: string, player: string, item: string, swing: string }
export type PlaceAttempt = { tick: number, attempt: string, player: string, item: string, at: Point, yaw: number }
export type SalvageAttempt = { tick: number, attempt: string, player: string, target: string, at: Point }
export type DetonateAttempt = { tick: number, attempt: string, player: string, charges: { string } }
export type MannequinAttempt = {
	tick: number,
	attempt: string,
	player: string,
	target: string,
	at: Point,
	action: string,
	pose: string?,
	mirrored: boolean?,
}
export type OpenAttempt = { tick: number, attempt: string, player: string, target: string, at: Point }
export type StorageAttempt = StackAttempt & { target: string, at: Point }
export type PouchAttempt = StackAttempt & { from: string?, to: string? }
export type DamageAttempt = {
	tick: number,
	attempt: string,
	target: string,
	kind: Kind,
	amount: number,
	instigator: string?,
	item: string?,
	cause: string,
	attacker: string?,
	distance: number?,
	base: number?,
	falloff: number?,
	armor: number?,
}
export type ProjectileAttempt = {
	tick: number,
	attempt: string,
	player: string,
	item: string,
	projectile: string,
	at: Point,
	velocity: Point,
	fuse: number?,
	range: number?,
	power: number,
}
export type LoginAttempt = { attempt: string, name: string, account: string, player: string? }

declare bandolier: {
	on: ((event: "joined" | "left" | "linger_ended" | "respawned", handler: (PlayerEvent) -> ...any) -> ())
		& ((event: "refused", handler: (RefusedEvent) -> ...any) -> ())
		& ((event: "equipped" | "ready" | "use_ended" | "use_cancelled" | "moved", handler: (HandEvent) -> ...any) -> ())
		& ((event: "use_started" | "released", handler: (ActionEvent) -> ...any) -> ())
		& ((event: "put_away", handler: (PutAwayEvent) -> ...any) -> ())
		& ((event: "signal", handler: (SignalEvent) -> ...any) -> ())
		& ((event: "worn", handler: (WornEvent) -> ...any) -> ())
		& ((event: "took_off", handler: (TookOffEvent) -> ...any) -> ())
		& ((event: "skin_rejected", handler: (SkinRejectedEvent) -> ...any) -> ())
		& ((event: "mannequin_changed", handler: (MannequinChangedEvent) -> ...any) -> ())
		& ((event: "thrown", handler: (ThrownEvent) -> ...any) -> ())
		& ((event: "fumbled", handler: (FumbledEvent) -> ...any) -> ())
		& ((event: "bounced", handler: (BouncedEvent) -> ...any) -> ())
		& ((event: "stuck", handler: (StuckEvent) -> ...any) -> ())
		& ((event: "projectile_gone", handler: (ProjectileGoneEvent) -> ...any) -> ())
		& ((event: "placed", handler: (PlacedEvent) -> ...any) -> ())
		& ((event: "salvaged", handler: (SalvagedEvent) -> ...any) -> ())
		& ((event: "selected", handler: (SelectedEvent) -> ...any) -> ())
		& ((event: "deselected", handler: (DeselectedEvent) -> ...any) -> ())
		& ((event: "charge_skipped", handler: (ChargeSkippedEvent) -> ...any) -> ())
		& ((event: "charge_fired", handler: (ChargeFiredEvent) -> ...any) -> ())
		& ((event: "exploded", handler: (ExplodedEvent) -> ...any) -> ())
		& ((event: "damaged", handler: (DamagedEvent) -> ...any) -> ())
		& ((event: "spared", handler: (SparedEvent) -> ...any) -> ())
		& ((event: "launched", handler: (LaunchedEvent) -> ...any) -> ())
		& ((event: "died" | "destroyed", handler: (DeathEvent) -> ...any) -> ())
		& ((event: "flash_went_off", handler: (FlashWentOffEvent) -> ...any) -> ())
		& ((event: "flashed", handler: (FlashedEvent) -> ...any) -> ())
		& ((event: "noise", handler: (NoiseEvent) -> ...any) -> ())
		& ((event: "dropped", handler: (DroppedEvent) -> ...any) -> ())
		& ((event: "fell", handler: (FellEvent) -> ...any) -> ())
		& ((event: "picked_up", handler: (PickedUpEvent) -> ...any) -> ())
		& ((event: "item_created", handler: (ItemCreatedEvent) -> ...any) -> ())
		& ((event: "item_destroyed", handler: (ItemDestroyedEvent) -> ...any) -> ())
		& ((event: "opened" | "closed", handler: (ChestEvent) -> ...any) -> ())
		& ((event: "stored" | "taken", handler: (StorageEvent) -> ...any) -> ())
		& ((event: "garment_changed", handler: (GarmentChangedEvent) -> ...any) -> ())
		& ((event: "charge_triggered", handler: (ChargeTriggeredEvent) -> ...any) -> ())
		& ((event: "fire_started", handler: (FireStartedEvent) -> ...any) -> ())
		& ((event: "fire_ended", handler: (FireEndedEvent) -> ...any) -> ())
		& ((event: "*", handler: (AnyEvent) -> ...any) -> ()),

	-- A handler vetoes by returning `false`, and then the reason if it likes.
	before: ((attempt: "equip", handler: (EquipAttempt) -> ...any) -> ())
		& ((attempt: "wear" | "take_off", handler: (ClothingAttempt) -> ...any) -> ())
		& ((attempt: "drop" | "pick_up", handler: (StackAttempt) -> ...any) -> ())
		& ((attempt: "use", handler: (UseAttempt) -> ...any) -> ())
		& ((attempt: "throw", handler: (ThrowAttempt) -> ...any) -> ())
		& ((attempt: "place", handler: (PlaceAttempt) -> ...any) -> ())
		& ((attempt: "salvage", handler: (SalvageAttempt) -> ...any) -> ())
		& ((attempt: "detonate", handler: (DetonateAttempt) -> ...any) -> ())
		& ((attempt: "mannequin", handler: (MannequinAttempt) -> ...any) -> ())
		& ((attempt: "open", handler: (OpenAttempt) -> ...any) -> ())
		& ((attempt: "store" | "take", handler: (StorageAttempt) -> ...any) -> ())
		& ((attempt: "pouch", handler: (PouchAttempt) -> ...any) -> ())
		& ((attempt: "damage", handler: (DamageAttempt) -> ...any) -> ())
		& ((attempt: "projectile", handler: (ProjectileAttempt) -> ...any) -> ())
		& ((attempt: "login", handler: (LoginAttempt) -> ...any) -> ()),

	command: (name: string, options: { usage: string?, help: string?, everyone: boolean? }, handler: (Call) -> ...string?) -> (),
	useable: (item: string, options: { consumes: boolean? }, handler: (Use) -> ...any) -> (),
	after: (seconds: number, handler: () -> ...any) -> number,
	every: (seconds: number, handler: () -> ...any) -> number,
	cancel: (timer: number) -> boolean,

	settings: <T>(defaults: T) -> T,
	store: {
		get: (key: string) -> any,
		set: (key: string, value: any) -> (),
		keys: (prefix: string?) -> { string },
	},

	time: () -> number,
	players: () -> { string },
	player: (name: string) -> Player?,
	inventory: (player: string) -> { Stack },
	count: (player: string, item: string) -> number,
	body: (name: string) -> Body?,
	near: (at: Place, radius: number, kind: Kind?) -> { Body },
	ground: (at: Place, radius: number) -> { GroundStack },
	item: (name: string) -> Item?,

	give: (player: string, item: string, count: number?, options: ItemOptions?) -> (boolean, string?),
	dress: (player: string, item: string, options: ItemOptions?) -> (boolean, string?),
	take: (player: string, item_or_stack_id: string | number, count: number?) -> (boolean, string?),
	drop: (at: Place, item: string, count: number?, options: ItemOptions?) -> (boolean, string?),
	set_data: (player: string, stack_id: number, data: any) -> (boolean, string?),
	hurt: (target: string, amount: number, instigator: string?) -> (boolean, string?),
	heal: (target: string, amount: number) -> (boolean, string?),
	launch: (target: string, velocity: Place) -> (boolean, string?),
	teleport: (target: string, to: Place) -> (boolean, string?),
	transfer: (player: string, world: string, at: Place?) -> (boolean, string?),
	blast: (at: Place, item: string, instigator: string?) -> (boolean, string?),
	set_group: (player: string, group: Group) -> (boolean, string?),

	say: (text: string) -> (),
	tell: (player: string, text: string) -> (),
	kick: (player: string, reason: string) -> (),
	log: (...any) -> (),
}
