local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

function Run(size)
  local total = 0
  for i = 1, size do
    total = total + fib(12 + i % 10)
  end
  return total
end
