function countPrimes(limit) {
  const prime = [];
  for (let i = 0; i <= limit; i++) prime.push(true);
  let count = 0;
  for (let n = 2; n <= limit; n++) {
    if (prime[n]) {
      count++;
      for (let multiple = n + n; multiple <= limit; multiple += n) prime[multiple] = false;
    }
  }
  return count;
}

function Run(size) {
  let total = 0;
  for (let pass = 1; pass <= 40; pass++) total += countPrimes(size + pass);
  return total;
}
