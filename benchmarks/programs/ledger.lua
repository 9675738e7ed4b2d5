local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local function tally(s, income, costs)
  if s.kind <= 1 then return income + s.pence, costs end
  return income, costs + (s.kind == 2 and s.pence or 1)
end
local function add_line(page, label, pence)
  return page .. (label .. string.rep(" ", 10)):sub(1, 10) .. ("00000" .. pence):sub(-6) .. ";"
end
function Work()
  for day = 1, 1500 do
    local sales = {}
    for i = 1, 40 do
      local item, kind = "lot" .. string.format("%X", roll(300)), roll(4)
      sales[i] = {item = item, kind = kind, pence = roll(900)}
    end
    local income, costs, page = 0, 0, ""
    for _, one in ipairs(sales) do
      income, costs = tally(one, income, costs)
      if one.pence > 450 then page = add_line(page, one.item, one.pence) end
    end
    mix(income + costs * 2 + #page)
  end
  return sum
end
