function Run(size) {
  const syllables = ["an", "bel", "cor", "du", "esh", "fi", "gal", "hom", "ir", "jun", "ka", "lor"];
  const counts = new Map();
  let seed = 1;
  for (let n = 0; n < size; n++) {
    let word = "";
    for (let part = 0; part < 3; part++) {
      seed = (seed * 75 + 74) % 65537;
      word += syllables[seed % 12];
    }
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  let total = 0;
  for (const [word, count] of counts) total += count * count + word.length;
  return total;
}
