-- Lua has no references to variables, so these functions return several values.

local function draw(limit, seed)
  seed = (seed * 75 + 74) % 65537
  return seed, seed % limit
end

local function order(low, high)
  if low > high then return high, low end
  return low, high
end

local function tally(value, sum, most)
  if value > most then most = value end
  return sum + value, most
end

function Run(size)
  local seed, sum, most, a, b, c = 1, 0, 0, 0, 0, 0
  for _ = 1, size do
    seed, a = draw(1000, seed)
    seed, b = draw(1000, seed)
    seed, c = draw(1000, seed)
    a, b = order(a, b)
    b, c = order(b, c)
    a, b = order(a, b)
    sum, most = tally(b, sum, most)
  end
  return sum + most
end
