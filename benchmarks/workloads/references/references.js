// JavaScript has no references to variables, so these functions change fields of objects.

function draw(limit, random) {
  random.seed = (random.seed * 75 + 74) % 65537;
  return random.seed % limit;
}

function order(values, low, high) {
  if (values[low] > values[high]) {
    const held = values[low];
    values[low] = values[high];
    values[high] = held;
  }
}

function tally(value, totals) {
  totals.sum += value;
  if (value > totals.most) totals.most = value;
}

function Run(size) {
  const random = { seed: 1 }, totals = { sum: 0, most: 0 }, values = [0, 0, 0];
  for (let i = 0; i < size; i++) {
    values[0] = draw(1000, random);
    values[1] = draw(1000, random);
    values[2] = draw(1000, random);
    order(values, 0, 1);
    order(values, 1, 2);
    order(values, 0, 1);
    tally(values[1], totals);
  }
  return totals.sum + totals.most;
}
