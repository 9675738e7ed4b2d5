local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local function before(a, b) return a.points < b.points end
function Work()
  local best = {}
  for race = 1, 6000 do
    local heat = {}
    for i = 0, 11 do heat[i + 1] = {points = roll(5000) * 12 + i, name = "P" .. i} end
    table.sort(heat, before)
    local at = 1
    while best[at] and best[at].points < heat[1].points do at = at + 1 end
    if not best[at] or best[at].points ~= heat[1].points then table.insert(best, at, heat[1]) end
    if #best > 40 then table.remove(best, roll(40) + 1) end
    mix(heat[6].points + best[1].points + #heat[12].name)
  end
  return sum
end
