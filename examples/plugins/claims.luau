--!strict
-- The map is cut into square plots. `/claim` takes the one you stand on, and then only you and your group build there.

-- `size` is in metres. Changing it moves every claim.
local settings = bandolier.settings({ size = 32, plots_each = 2 })

local function plotAt(at: Point): string
	return `plot {math.floor(at[1] / settings.size)},{math.floor(at[3] / settings.size)}`
end

local function countPlots(account: string): number
	return bandolier.store.get(`count {account}`) or 0
end

-- The store has accounts, since a player's name can change.
local function ownerOf(plot: string): Player?
	local account: string? = bandolier.store.get(plot)
	return if account then bandolier.player(account) else nil
end

bandolier.before("place", function(attempt: PlaceAttempt): (boolean?, string?)
	local owner = ownerOf(plotAt(attempt.at))
	if not owner or owner.name == attempt.player then
		return true, nil
	end
	local builder = bandolier.player(attempt.player)
	return builder ~= nil and builder.group ~= 0 and builder.group == owner.group, `This land is {owner.name}'s.`
end)

bandolier.command("claim", { help = "claim the plot that you stand on", everyone = true }, function(call: Call): string?
	local player = if call.player then bandolier.player(call.player) else nil
	if not player or not player.at then
		return "Only a living player can claim land."
	end
	local plot = plotAt(player.at)
	local owner = ownerOf(plot)
	if owner then
		return `This land is {owner.name}'s.`
	elseif countPlots(player.account) >= settings.plots_each then
		return `You have {settings.plots_each} plots already: /unclaim one first.`
	end
	bandolier.store.set(plot, player.account)
	bandolier.store.set(`count {player.account}`, countPlots(player.account) + 1)
	return `You have claimed {plot}.`
end)

bandolier.command("unclaim", { help = "give up this plot", everyone = true }, function(call: Call): string?
	local player = if call.player then bandolier.player(call.player) else nil
	local plot = if player and player.at then plotAt(player.at) else ""
	local owner = ownerOf(plot)
	if not owner or (owner.name ~= call.player and not call.is_admin) then
		return "This land is not yours."
	end
	bandolier.store.set(plot, nil)
	bandolier.store.set(`count {owner.account}`, countPlots(owner.account) - 1)
	return `You have given up {plot}.`
end)
