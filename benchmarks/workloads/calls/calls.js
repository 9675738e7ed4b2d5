function fib(n) {
  if (n < 2) return n;
  return fib(n - 1) + fib(n - 2);
}

function Run(size) {
  let total = 0;
  for (let i = 1; i <= size; i++) total += fib(12 + (i % 10));
  return total;
}
