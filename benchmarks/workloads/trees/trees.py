class Node:
    def __init__(self, value, left=None, right=None):
        self.value = value
        self.left = left
        self.right = right


def grow(depth, value):
    if depth == 0:
        return Node(value)
    return Node(value, grow(depth - 1, value * 2), grow(depth - 1, value * 2 + 1))


def add_up(node):
    if node.left is None:
        return node.value
    return node.value + add_up(node.left) + add_up(node.right)


def Run(size):
    kept, total = grow(10, 1), 0
    for i in range(size):
        total += add_up(grow(6 + i % 6, i))
    return total + add_up(kept)
