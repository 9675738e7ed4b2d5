def pad(text, width):
    while len(text) < width:
        text = "0" + text
    return text


def report(day):
    parts = []
    for n in range(1, 101):
        parts.append(f"item {pad(str(n), 4)}: {day * n} gold")
        if n % 3 == 0:
            parts.append(" (sold)")
        parts.append("\n")
    return "".join(parts)


def Run(size):
    total = 0
    for day in range(1, size + 1):
        text = report(day)
        total += len(text) + ord(text[day % 1000])
    return total
