local floor = math.floor

local function sort(items, low, high)
  if low >= high then return end
  local pivot, i, j = items[floor((low + high) / 2)], low, high
  while i <= j do
    while items[i] < pivot do i = i + 1 end
    while items[j] > pivot do j = j - 1 end
    if i <= j then
      items[i], items[j] = items[j], items[i]
      i, j = i + 1, j - 1
    end
  end
  sort(items, low, j)
  sort(items, i, high)
end

function Run(size)
  local seed, total = 1, 0
  for _ = 1, 10 do
    local items = {}
    for i = 1, size do
      seed = seed * 16807 % 2147483647
      items[i] = seed % 1000000
    end
    sort(items, 1, size)
    for i = 1, size do total = (total * 31 + items[i]) % 1000003 end
  end
  return total
end
