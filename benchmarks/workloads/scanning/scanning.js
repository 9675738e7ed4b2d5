function journal(lines) {
  let text = "";
  for (let i = 1; i <= lines; i++) text += `You see ${i * 37} gold coins (and ${i % 9} ingots). `;
  return text;
}

function scan(text, wanted) {
  let score = 0, number = 0, start = -1;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if ((code >= 97 && code <= 122) || (code >= 65 && code <= 90)) {
      if (start < 0) start = i;
    } else if (start >= 0) {
      if (text.slice(start, i) === wanted) score += 10;
      score++;
      start = -1;
    } else if (code >= 48 && code <= 57) {
      number = number * 10 + code - 48;
    } else {
      score += number;
      number = 0;
    }
  }
  return score;
}

function Run(size) {
  const text = journal(50);
  let total = 0;
  for (let pass = 0; pass < size; pass++) total = (total + scan(text, "gold")) % 1000003;
  return total;
}
