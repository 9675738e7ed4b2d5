local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local Mage = {}
Mage.__index = Mage
function Mage:get() return self.life end
function Mage:set(value) self.life = (value < 0 or value > 100) and 50 or value end
local function spell(cast) return setmetatable({casts = 0}, {__index = {cast = cast}}) end
function Work()
  local book, mages = {
    spell(function(self, who) self.casts = self.casts + 1; who:set(who:get() - 9) end),
    spell(function(self, who) self.casts = self.casts + 1; who:set(who:get() + 7) end),
    spell(function(self, who) self.casts = self.casts + 1; who.mana = who.mana % 17 end),
    spell(function(self, who) self.casts = self.casts + 1; who.mana = who.mana + 4 end),
    spell(function(self, who) self.casts = self.casts + 1; who:set(who.mana + 20) end),
    spell(function(self, who) self.casts = self.casts + 1; who:set(who:get() - who.mana % 5) end),
  }, {}
  for i = 1, 10 do mages[i] = setmetatable({life = 0, mana = 0}, Mage) end
  for turn = 1, 300000 do
    local one = book[roll(6) + 1]
    local who = mages[roll(10) + 1]
    one:cast(who)
    mix(who:get() + one.casts)
  end
  return sum
end
