local seed, sum = 7, 0
local function roll(n) seed = (seed * 75 + 74) % 65537; return seed % n end
local function mix(v) sum = (sum * 31 + v) % 1000003 end
local function push(heap, item)
  local at = #heap + 1
  while at > 1 and heap[math.floor(at / 2)].cost > item.cost do
    local up = math.floor(at / 2)
    heap[at], at = heap[up], up
  end
  heap[at] = item
end
local function pop(heap)
  local top, last, at = heap[1], table.remove(heap), 1
  local size = #heap
  while 2 * at <= size do
    local child = 2 * at
    if child < size and heap[child + 1].cost < heap[child].cost then child = child + 1 end
    if heap[child].cost >= last.cost then break end
    heap[at], at = heap[child], child
  end
  if size > 0 then heap[at] = last end
  return top.town, top.cost
end
function Work()
  local roads = {}
  for i = 0, 199 do
    roads["town" .. i] = {}
    for k = 1, 4 do
      local to = "town" .. roll(200)
      roads["town" .. i][k] = {to = to, toll = 1 + roll(30)}
    end
  end
  for trip = 0, 199 do
    local best, heap, total = {}, {{town = "town" .. trip, cost = 0}}, 0
    while #heap > 0 do
      local town, cost = pop(heap)
      if not best[town] then
        best[town], total = cost, total + cost
        for _, road in ipairs(roads[town]) do
          if not best[road.to] then push(heap, {town = road.to, cost = cost + road.toll}) end
        end
      end
    end
    mix(total)
  end
  return sum
end
