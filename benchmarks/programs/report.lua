local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local function split(text, separator)
  local parts = {}
  for part in text:gmatch("[^" .. separator .. "]+") do parts[#parts + 1] = part end
  return parts
end
function Work()
  local towns = {"Yew", "Cove", "Minoc", "Vesper", "Delucia", "Papua"}
  for day = 1, 250 do
    local rows, groups, names = {}, {}, {}
    for i = 1, 100 do rows[i] = towns[roll(6) + 1] .. "; " .. roll(30) .. "; " .. roll(90) .. ".5\n" end
    for _, line in ipairs(split(table.concat(rows), "\n")) do
      local cells = split(line, ";")
      local town = cells[1]:upper()
      groups[town] = groups[town] or {}
      table.insert(groups[town], math.floor(tonumber(cells[2]) * tonumber(cells[3])))
    end
    for name in pairs(groups) do names[#names + 1] = name end
    table.sort(names)
    for _, name in ipairs(names) do
      table.sort(groups[name])
      mix(#(name .. ": " .. table.concat(groups[name], ", ")) + groups[name][1])
    end
  end
  return sum
end
