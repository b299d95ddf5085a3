--!strict
-- What players have built can be harmed by others only at certain hours.

-- Hours of the day in UTC. `from = 22` with `to = 2` runs past midnight.
local settings = bandolier.settings({ from = 18, to = 23 })

local function isRaidTime(): boolean
	local hour = bandolier.time() / 3600 % 24
	if settings.from <= settings.to then
		return hour >= settings.from and hour < settings.to
	end
	return hour >= settings.from or hour < settings.to
end

-- Refusing the plunge saves the raider's charges.
bandolier.before("detonate", function(_attempt: DetonateAttempt): (boolean?, string?)
	return isRaidTime(), `Raids are allowed from {settings.from}:00 to {settings.to}:00 UTC.`
end)

-- This stops grenades, mines and fires too.
bandolier.before("damage", function(damage: DamageAttempt): (boolean?, string?)
	if (damage.kind ~= "structure" and damage.kind ~= "barricade") or isRaidTime() then
		return true, nil
	end
	local target = bandolier.body(damage.target)
	return not target or target.owner == nil or target.owner == damage.instigator, nil
end)
