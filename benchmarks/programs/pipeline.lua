local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local function map(items, f)
  local out = {}
  for i = 1, #items do out[i] = f(items[i]) end
  return out
end
local function filter(items, f)
  local out = {}
  for i = 1, #items do if f(items[i]) then out[#out + 1] = items[i] end end
  return out
end
local function fold(items, total, f)
  for i = 1, #items do total = f(total, items[i]) end
  return total
end
local function field(name) return function(row) return row[name] end end
function Work()
  local rows = {}
  for i = 1, 100 do local level = roll(60); rows[i] = {level = level, gold = roll(999)} end
  for n = 1, 2500 do
    local least, tax = roll(40), roll(9)
    local picked = filter(rows, function(row) return row.level >= least end)
    local gold = map(map(picked, field("gold")), function(g) return g + tax end)
    local odd = filter(map(picked, field("level")), function(l) return l % 2 == 1 end)
    mix(fold(gold, 0, function(a, b) return a + b end))
    mix(fold(odd, 0, function(a, b) return math.max(a, b) end))
    mix(fold(filter(gold, function(g) return g > 900 end), 1, function(a, b) return a * b % 997 end))
  end
  return sum
end
