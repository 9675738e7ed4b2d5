function pad(text, width) {
  while (text.length < width) text = "0" + text;
  return text;
}

function report(day) {
  let text = "";
  for (let n = 1; n <= 100; n++) {
    text += "item " + pad(String(n), 4) + ": " + day * n + " gold";
    if (n % 3 === 0) text += " (sold)";
    text += "\n";
  }
  return text;
}

function Run(size) {
  let total = 0;
  for (let day = 1; day <= size; day++) {
    const text = report(day);
    total += text.length + text.charCodeAt(day % 1000);
  }
  return total;
}
