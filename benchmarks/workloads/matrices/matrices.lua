local function make_matrix(n, shift)
  local m = {}
  for i = 1, n do
    local row = {}
    for j = 1, n do row[j] = (i - j + shift) / (i + j - 1) end
    m[i] = row
  end
  return m
end

local function multiply(a, b, n)
  local product = {}
  for i = 1, n do
    local left, row = a[i], {}
    for j = 1, n do
      local sum = 0
      for k = 1, n do sum = sum + left[k] * b[k][j] end
      row[j] = sum
    end
    product[i] = row
  end
  return product
end

function Run(size)
  local total = 0
  for pass = 1, 4 do
    local product = multiply(make_matrix(size, pass), make_matrix(size, 7), size)
    for i = 1, size do total = total + product[i][i] end
  end
  return total
end
