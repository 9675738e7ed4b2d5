local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local tiles, queue = {}, {}
local function visit(x, y, old, new)
  if x < 0 or y < 0 or x > 23 or y > 23 or tiles[x + 1][y + 1] ~= old then return end
  tiles[x + 1][y + 1] = new
  queue[#queue + 1] = {x = x, y = y}
end
function Work()
  for x = 1, 24 do tiles[x] = {} end
  for level = 1, 250 do
    local undo = {}
    for x = 1, 24 do
      for y = 1, 24 do tiles[x][y] = roll(5) == 0 and 1 or 0 end
      undo[x] = table.move(tiles[x], 1, 24, 1, {})
    end
    visit(12, 12, tiles[13][13], 2)
    local filled = 0
    while #queue > 0 do
      local s, old = table.remove(queue, 1), undo[13][13]
      filled = filled + 1
      visit(s.x + 1, s.y, old, 2); visit(s.x - 1, s.y, old, 2)
      visit(s.x, s.y + 1, old, 2); visit(s.x, s.y - 1, old, 2)
    end
    mix(filled)
  end
  return sum
end
