local function grow(depth, value)
  if depth == 0 then return { value = value } end
  return { value = value, left = grow(depth - 1, value * 2), right = grow(depth - 1, value * 2 + 1) }
end

local function sum(node)
  if not node.left then return node.value end
  return node.value + sum(node.left) + sum(node.right)
end

function Run(size)
  local kept, total = grow(10, 1), 0
  for i = 0, size - 1 do total = total + sum(grow(6 + i % 6, i)) end
  return total + sum(kept)
end
