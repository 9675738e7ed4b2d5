local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local loaded, order = {}, {}
local function height(x, y)
  local key = math.floor(x / 8) .. ":" .. y
  local chunk = loaded[key]
  if not chunk then
    if #order >= 24 then loaded[table.remove(order, 1)] = nil end
    order[#order + 1] = key
    chunk = {visits = 0, heights = {}}
    for i = 1, 8 do chunk.heights[i] = roll(64) end
    loaded[key] = chunk
  end
  chunk.visits = chunk.visits + 1
  return chunk.heights[x % 8 + 1] + chunk.visits
end
function Work()
  local x, y = 5000, 5000
  for walk = 1, 100000 do
    x = x + roll(7) - 3
    y = y + roll(3) - 1
    mix(height(math.abs(x), y))
  end
  return sum
end
