function Run(size)
  local names = { "ore", "log", "hide", "cloth", "arrow", "potion", "scroll", "gem" }
  local amounts, sold, seed = {}, {}, 1
  for _, name in ipairs(names) do sold[name] = 0 end
  for i = 0, size - 1 do
    seed = seed * 16807 % 2147483647
    local serial = 1000000 + seed % 5000 * 7919
    local amount = amounts[serial]
    if not amount then
      amounts[serial] = 1
    elseif amount < 20 then
      amounts[serial] = amount + i % 7
    else
      local name = names[serial % 8 + 1]
      sold[name] = sold[name] + amount
      amounts[serial] = nil
    end
  end
  local total = 0
  for _, amount in pairs(amounts) do total = total + amount end
  for i, name in ipairs(names) do total = total + sold[name] * i end
  return total
end
