--!strict
-- Makes the Bandage heal, by the `Heal_Amount` in its item file.

local settings = bandolier.settings({ item = "Bandage", full_health = 100 })

-- A veto comes before the use starts, so it costs no bandage.
bandolier.before("use", function(attempt: UseAttempt): (boolean?, string?)
	local player = if attempt.item == settings.item then bandolier.player(attempt.player) else nil
	return not player or player.health < settings.full_health, "You are not hurt."
end)

bandolier.useable(settings.item, { consumes = true }, function(use: Use)
	local item = bandolier.item(use.item)
	bandolier.heal(use.player, item and tonumber(item.keys.heal_amount) or 25)
end)
