--!strict
-- Announces each player's death, and streaks of kills. `/kills` shows one's own total.

local settings = bandolier.settings({ streak = 3 })

-- Streaks are only in memory, so they end when the plugin reloads. Totals are in the store.
local streaks: { [string]: number } = {}

bandolier.on("died", function(event: DeathEvent)
	local victim = event.player
	if not victim then
		return
	end
	streaks[victim] = nil

	local killer = if event.killer then bandolier.player(event.killer) else nil
	if not killer then
		bandolier.say(if event.cause == "fall" then `{victim} fell to their death` else `{victim} died`)
		return
	end
	local weapon = if event.item then bandolier.item(event.item) else nil
	bandolier.say(`{killer.name} killed {victim}` .. if weapon then ` ({weapon.display_name})` else "")
	bandolier.store.set(killer.account, (bandolier.store.get(killer.account) or 0) + 1)

	local streak = (streaks[killer.name] or 0) + 1
	streaks[killer.name] = streak
	if streak % settings.streak == 0 then
		bandolier.say(`{killer.name} has {streak} kills in a row`)
	end
end)

bandolier.command("kills", { help = "how many players you have killed", everyone = true }, function(call: Call): string?
	local player = if call.player then bandolier.player(call.player) else nil
	return if player then `Kills: {bandolier.store.get(player.account) or 0}` else "Only a player has kills."
end)
