function grow(depth, value) {
  if (depth === 0) return { value, left: null, right: null };
  return { value, left: grow(depth - 1, value * 2), right: grow(depth - 1, value * 2 + 1) };
}

function sum(node) {
  if (!node.left) return node.value;
  return node.value + sum(node.left) + sum(node.right);
}

function Run(size) {
  const kept = grow(10, 1);
  let total = 0;
  for (let i = 0; i < size; i++) total += sum(grow(6 + (i % 6), i));
  return total + sum(kept);
}
