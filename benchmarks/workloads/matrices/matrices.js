function makeMatrix(n, shift) {
  const m = [];
  for (let i = 0; i < n; i++) {
    const row = [];
    for (let j = 0; j < n; j++) row.push((i - j + shift) / (i + j + 1));
    m.push(row);
  }
  return m;
}

function multiply(a, b, n) {
  const product = [];
  for (const left of a) {
    const row = [];
    for (let j = 0; j < n; j++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += left[k] * b[k][j];
      row.push(sum);
    }
    product.push(row);
  }
  return product;
}

function Run(size) {
  let total = 0;
  for (let pass = 1; pass <= 4; pass++) {
    const product = multiply(makeMatrix(size, pass), makeMatrix(size, 7), size);
    for (let i = 0; i < size; i++) total += product[i][i];
  }
  return total;
}
