local function count_primes(limit)
  local prime = {}
  for i = 1, limit do prime[i] = true end
  local count = 0
  for n = 2, limit do
    if prime[n] then
      count = count + 1
      for multiple = n + n, limit, n do prime[multiple] = false end
    end
  end
  return count
end

function Run(size)
  local total = 0
  for pass = 1, 40 do
    total = total + count_primes(size + pass)
  end
  return total
end
