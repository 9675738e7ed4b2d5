local function counter(step)
  local count = 0
  return function()
    count = count + step
    return count
  end
end

local function scaler(factor)
  return function(x) return x * factor end
end

local function compose(first, second)
  return function(x) return second(first(x)) end
end

local function each(items, action)
  for i = 1, #items do action(items[i]) end
end

function Run(size)
  local items, total = { 3, 1, 4, 1, 5, 9, 2, 6, 5, 3 }, 0
  for i = 0, size - 1 do
    local next_count = counter(i % 5)
    local change = compose(scaler(i % 7), function(x) return x + next_count() end)
    each(items, function(item) total = total + change(item) end)
  end
  return total
end
