local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
function Work()
  local sparks = {}
  for frame = 1, 2000 do
    for i = 1, 16 do
      local angle = roll(628) / 100
      sparks[#sparks + 1] = {x = 0, y = 0, dx = math.cos(angle) * 3, dy = math.sin(angle) * 3, life = 5 + roll(30)}
    end
    local kept, count = 0, #sparks
    for i = 1, count do
      local s = sparks[i]
      s.x, s.y, s.dy, s.life = s.x + s.dx, s.y + s.dy, s.dy + 0.25, s.life - 1
      sparks[i] = nil
      if s.life > 0 and math.abs(s.x) <= 60.5 then kept = kept + 1; sparks[kept] = s end
    end
    mix(kept)
  end
  return sum
end
