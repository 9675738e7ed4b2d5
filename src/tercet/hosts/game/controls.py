"""The keys and the pointer, as the host last found them."""

LEFT_BUTTON = -1
RIGHT_BUTTON = -2
LEFT, UP, RIGHT, DOWN = 37, 38, 39, 40


class Controls:
    """A window fills this in, and so may a test. Buttons count as keys with negative codes."""

    def __init__(self) -> None:
        self.held: set[int] = set()
        self.pressed: set[int] = set()
        self.released: set[int] = set()
        self.pointer = (0.0, 0.0)

    def press(self, key: int) -> None:
        if key not in self.held:
            self.held.add(key)
            self.pressed.add(key)

    def release(self, key: int) -> None:
        if key in self.held:
            self.held.remove(key)
            self.released.add(key)

    def is_down(self, key: int) -> bool:
        """A tap that began and ended between two frames counts for one."""
        return key in self.held or key in self.pressed

    def end_frame(self) -> None:
        self.pressed.clear()
        self.released.clear()
