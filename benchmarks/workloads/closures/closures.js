function counter(step) {
  let count = 0;
  return () => (count += step);
}

function scaler(factor) {
  return (x) => x * factor;
}

function compose(first, second) {
  return (x) => second(first(x));
}

function each(items, action) {
  for (let i = 0; i < items.length; i++) action(items[i]);
}

function Run(size) {
  const items = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3];
  let total = 0;
  for (let i = 0; i < size; i++) {
    const next = counter(i % 5);
    const change = compose(scaler(i % 7), (x) => x + next());
    each(items, (item) => (total += change(item)));
  }
  return total;
}
