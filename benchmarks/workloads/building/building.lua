local function pad(text, width)
  while #text < width do text = "0" .. text end
  return text
end

local function report(day)
  local parts = {}
  for n = 1, 100 do
    parts[#parts + 1] = "item " .. pad(tostring(n), 4) .. ": " .. day * n .. " gold"
    if n % 3 == 0 then parts[#parts + 1] = " (sold)" end
    parts[#parts + 1] = "\n"
  end
  return table.concat(parts)
end

function Run(size)
  local total = 0
  for day = 1, size do
    local text = report(day)
    total = total + #text + text:byte(day % 1000 + 1)
  end
  return total
end
