def journal(lines):
    return "".join(
        f"You see {i * 37} gold coins (and {i % 9} ingots). " for i in range(1, lines + 1)
    )


def scan(text, wanted):
    score, number, start = 0, 0, None
    for i, character in enumerate(text):
        code = ord(character)
        if 97 <= code <= 122 or 65 <= code <= 90:
            if start is None:
                start = i
        elif start is not None:
            if text[start:i] == wanted:
                score += 10
            score += 1
            start = None
        elif 48 <= code <= 57:
            number = number * 10 + code - 48
        else:
            score += number
            number = 0
    return score


def Run(size):
    text = journal(50)
    total = 0
    for _ in range(size):
        total = (total + scan(text, "gold")) % 1000003
    return total
