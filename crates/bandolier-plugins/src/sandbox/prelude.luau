--!strict
-- Runs before each plugin, and makes the globals that it sees. They are read-only afterwards.

-- `bridge[1]` is the server's end of every call. It is replaced whenever a handler starts.
local bridge: { (...any) -> ...any }, names: { string } = ...
local globals: { [string]: any } = _G :: any

-- Level 3 is the plugin's own line, behind this function and the one that called it.
local function unwrap(ok: boolean, ...: any): ...any
	if not ok then
		error((...), 3)
	end
	return ...
end

local api: { [string]: any } = { store = {} }
for index, name in names do
	local inner = string.match(name, "^store%.(.+)")
	local owner = if inner then api.store else api
	owner[inner or name] = function(...: any): ...any
		if rawequal((...), owner) then
			error(`write bandolier.{name}(...), with a dot and not a colon`, 2)
		end
		return unwrap(bridge[1](index, ...))
	end
end

local log, show = api.log, api.show
api.show = nil

-- Luau's own "attempt to call a nil value" would not say which name is wrong.
local function refuseOtherNames(owner: any, prefix: string)
	local function index(_: any, name: any): any
		return unwrap(bridge[1](0, prefix .. tostring(name)))
	end
	setmetatable(owner, table.freeze({ __index = index }))
end
refuseOtherNames(api, "")
refuseOtherNames(api.store, "store.")
table.freeze(api.store)

function api.log(...: any)
	local parts: { string } = {}
	for index = 1, select("#", ...) do
		local value: any = select(index, ...)
		local isPlain = type(value) == "table" and getmetatable(value) == nil
		parts[index] = isPlain and show(value) or tostring(value)
	end
	log(table.concat(parts, " "))
end
globals.bandolier, globals.print = api, api.log

-- The server's clock in place of the machine's, and in UTC, so that a test gives the same result everywhere.
local date: any, time: any = os.date, os.time
local started: number? = nil
globals.os = {
	difftime = os.difftime,
	time = function(fields: any?): number?
		return if fields then time(fields) else math.floor(api.time())
	end,
	date = function(format: string?, at: number?): any
		local pattern = string.gsub(format or "%c", "^!?", "!", 1)
		return date(pattern, at or math.floor(api.time()))
	end,
	clock = function(): number
		local now: number = api.time()
		started = started or now
		return now - (started or now)
	end,
}

-- These can work for hours without taking a step, so each is given steps or a limit.
local MAX_COMPARISONS, MAX_MOVES = 1e9, 1e7

local function limitSearch(search: (...any) -> ...any): (...any) -> ...any
	return function(text: any, wanted: any, ...: any): ...any
		if type(text) == "string" and type(wanted) == "string" and #text * #wanted > MAX_COMPARISONS then
			error("the text and what is looked for in it are too long", 2)
		end
		return search(text, wanted, ...)
	end
end
globals.string.find, globals.string.split = limitSearch(globals.string.find), limitSearch(globals.string.split)

local move: any, sort: any = table.move, table.sort
local function isLess(a: any, b: any): boolean
	return a < b
end
function globals.table.sort(list: any, order: any)
	sort(list, order or isLess)
end
function globals.table.move(from: any, first: any, last: any, ...: any): any
	local low, high = tonumber(first) or 0, tonumber(last) or 0
	if not (math.abs(low) <= MAX_MOVES and math.abs(high) <= MAX_MOVES) then
		error("that is too many to move", 2)
	end
	return move(from, first, last, ...)
end

for _, name in { "require", "loadstring", "getfenv", "setfenv", "debug", "collectgarbage", "newproxy" } do
	globals[name] = nil
end
