function sort(items, low, high) {
  if (low >= high) return;
  const pivot = items[(low + high) >> 1];
  let i = low, j = high;
  while (i <= j) {
    while (items[i] < pivot) i++;
    while (items[j] > pivot) j--;
    if (i <= j) {
      const held = items[i];
      items[i++] = items[j];
      items[j--] = held;
    }
  }
  sort(items, low, j);
  sort(items, i, high);
}

function Run(size) {
  let seed = 1, total = 0;
  for (let pass = 0; pass < 10; pass++) {
    const items = [];
    for (let i = 0; i < size; i++) {
      seed = (seed * 16807) % 2147483647;
      items.push(seed % 1000000);
    }
    sort(items, 0, size - 1);
    for (const item of items) total = (total * 31 + item) % 1000003;
  }
  return total;
}
