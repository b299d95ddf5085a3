--!strict
-- `/kit` gives a player some items, once a day.

type Entry = { item: string, count: number }

local settings = bandolier.settings({
	cooldown_hours = 24,
	items = { { item = "Frag", count = 2 }, { item = "Bandage", count = 3 } } :: { Entry },
})

-- A mistake in the settings stops the plugin from loading, and not someone's kit halfway through.
for _, entry in settings.items do
	assert(bandolier.item(entry.item), `there is no item {entry.item}`)
	local isWhole = type(entry.count) == "number" and entry.count % 1 == 0
	assert(isWhole and entry.count >= 1 and entry.count <= 10000, `{entry.item} needs a count from 1 to 10000`)
end

bandolier.command("kit", { help = "take your kit", everyone = true }, function(call: Call): string?
	local player = if call.player then bandolier.player(call.player) else nil
	if not player or not player.at then
		return "Only a living player can take a kit."
	end

	local wait: number = (bandolier.store.get(player.account) or 0) - bandolier.time()
	if wait > 0 then
		local minutes = math.ceil(wait / 60)
		return `Your next kit is ready in {minutes // 60} h {minutes % 60} min.`
	end

	-- The time and the items are saved together, so a crash can't make this pay twice.
	bandolier.store.set(player.account, bandolier.time() + settings.cooldown_hours * 3600)
	for _, entry in settings.items do
		if not bandolier.give(player.name, entry.item, entry.count) then
			bandolier.drop(player.at, entry.item, entry.count)
		end
	end
	return "Here is your kit."
end)
