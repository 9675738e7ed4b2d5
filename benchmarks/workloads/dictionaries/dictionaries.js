function Run(size) {
  const names = ["ore", "log", "hide", "cloth", "arrow", "potion", "scroll", "gem"];
  const amounts = new Map(), sold = {};
  let seed = 1;
  for (const name of names) sold[name] = 0;
  for (let i = 0; i < size; i++) {
    seed = (seed * 16807) % 2147483647;
    const serial = 1000000 + (seed % 5000) * 7919;
    const amount = amounts.get(serial);
    if (amount === undefined) {
      amounts.set(serial, 1);
    } else if (amount < 20) {
      amounts.set(serial, amount + (i % 7));
    } else {
      sold[names[serial % 8]] += amount;
      amounts.delete(serial);
    }
  }
  let total = 0;
  for (const amount of amounts.values()) total += amount;
  names.forEach((name, i) => (total += sold[name] * (i + 1)));
  return total;
}
