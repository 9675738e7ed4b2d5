"""A first walk over a body, which finds how each name is used before any is given a meaning."""

from collections.abc import Iterable, Mapping

from tercet.languages.aukimi.resolve.folding import constant_number
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import callee_key, function_key, is_appgamekit
from tercet.source.diagnostics import Fix, Report, respelling
from tercet.source.recursion import recursive


class Use:
    """All that one body does with one name."""

    __slots__ = (
        "assignment", "counts", "declarations", "early", "first", "named", "placed", "read",
    )  # fmt: skip

    def __init__(self, first: tree.Name) -> None:
        self.first = first
        self.declarations: list[tree.Declare] = []
        self.assignment: tree.Name | None = None
        self.counts = False
        """Whether it is the counter of a `FOR`."""
        self.named = False
        """Whether it ever stands without parentheses after it."""
        self.placed = False
        """Whether it may be passed by `REF`, or have a handle."""
        self.read = False
        self.early = False
        """Whether it may be read before this body has stored to it."""


class Survey:
    def __init__(self, report: Report, references: Mapping[str, set[int]]) -> None:
        """`references` gives the positions at which some version of a function takes a place."""
        self._report = report
        self._references = references
        self.uses: dict[str, Use] = {}
        self.called: set[str] = set()
        """The keys of all that is written as a call."""
        self.labels: dict[str, tree.Label] = {}
        self.jumps: list[tree.Jump] = []
        self.has_do = self.has_end = False
        self._ready: dict[str, None] = {}
        """The names that have surely been stored to, in order."""
        self._clock = 0
        self._extent = [0, 0]
        """When the walk entered and left the present block."""
        self._sealed = self._extent
        """The same for the nearest block that even an `.agc` file cannot jump into."""
        self._enterable = False
        """Whether there was a label that a jump may reach without passing what stands above it."""
        self._label_extents: dict[str, list[int]] = {}
        self._jump_times: list[int] = []

    def body(self, parameters: Iterable[tree.Parameter], statements: tree.Block) -> "Survey":
        for parameter in parameters:
            self._read(parameter.default)
            self._stored(parameter.name)
        self._block(statements, sealed=True)
        for jump, time in zip(self.jumps, self._jump_times, strict=True):
            self._check_jump(jump.label, time)
        return self

    def _check_jump(self, label: tree.Name, time: int) -> None:
        if label.key not in self.labels:
            fix = respelling(label.text, label.span, (x.name.text for x in self.labels.values()))
            fix = fix or Fix("A label belongs to its own function or task, or to the top level")
            message = f"There is no label `{label.text}` here"
            self._report.error("unknown-label", message, label.span, fix)
            return
        entered, left = self._label_extents[label.key]
        if not entered <= time < left:
            message = f"The label `{label.text}` is inside a block that this jump is outside of"
            fix = Fix("Move the label out of that block")
            self._report.error("jump-into-block", message, label.span, fix)

    def _use(self, name: tree.Name) -> Use:
        use = self.uses.get(name.key)
        if use is None:
            use = self.uses[name.key] = Use(name)
        return use

    def _stored(self, name: tree.Name) -> Use:
        use = self._use(name)
        use.named = True
        # After a jump, a statement may have been skipped.
        if not self.jumps:
            self._ready[name.key] = None
        return use

    def _assigned(self, name: tree.Name) -> Use:
        use = self._stored(name)
        use.assignment = use.assignment or name
        return use

    @recursive
    def _block(self, statements: tree.Block, *, sealed: bool = False) -> None:
        ready, outer, outer_sealed = len(self._ready), self._extent, self._sealed
        self._clock += 1
        self._extent = [self._clock, 0]
        if sealed:
            self._sealed = self._extent
        for statement in statements:
            self._statement(statement)
        self._clock += 1
        self._extent[1], self._extent, self._sealed = self._clock, outer, outer_sealed
        while len(self._ready) > ready:
            self._ready.popitem()

    def _statement(self, node: tree.Statement) -> None:
        match node:
            case tree.Assign(target=tree.Name() as name):
                self._read(node.value)
                # A literal is written over what an array holds.
                if node.operator != "=" or isinstance(node.value, tree.ArrayLiteral):
                    self._read(name)
                self._assigned(name)
            case tree.Assign():
                self._read(node.target, node.value)
            case tree.Call():
                self._read(node)
            case tree.If():
                for condition, body in node.arms:
                    self._read(condition)
                    self._block(body)
                self._block(node.otherwise)
            case tree.Declare():
                self._read(*(node.type.bounds if node.type else ()), node.value)
                self._stored(node.name).declarations.append(node)
            case tree.Leave():
                self.has_end |= node.word == "END"
                self._read(node.value)
            case tree.For():
                self._read(node.first)
                self._assigned(node.counter).counts = True
                self._read(node.last, node.step)
                # Such a loop keeps its direction from when it was entered.
                self._block(node.body, sealed=constant_number(node.step) is None)
            case tree.Loop():
                self.has_do |= node.while_ is None and node.until is None
                self._read(node.while_, node.until)
                self._block(node.body)
            case tree.ForEach():
                self._read(node.chain)
                self._block(node.body, sealed=True)
            case tree.Select():
                self._read(node.subject)
                for choices, body in node.arms:
                    self._read(*(end for choice in choices for end in choice))
                    self._block(body)
                self._block(node.otherwise)
            case tree.Undim():
                self._read(node.target)
            case tree.Jump():
                self.jumps.append(node)
                self._jump_times.append(self._clock)
            case tree.Label() if node.name.key in self.labels:
                message = f"The label `{node.name.text}` is already defined"
                self._report.error("duplicate", message, node.span, Fix("Rename one of them"))
            case tree.Label():
                self.labels[node.name.key] = node
                extent = self._sealed if is_appgamekit(node.span.source) else self._extent
                self._label_extents[node.name.key] = extent
                self._enterable |= extent is not self._extent

    def _read(self, *nodes: tree.Expression | None) -> None:
        pending = [*reversed(nodes)]
        while pending:
            node = pending.pop()
            if isinstance(node, tree.Name):
                self._mention(node).named = True
            elif isinstance(node, tree.Binary):
                pending += (node.right, node.left)
            elif isinstance(node, tree.Call):
                pending += reversed(self._call(node))
                pending.append(node.owner)
            elif isinstance(node, tree.Member):
                pending.append(node.owner)
            elif isinstance(node, tree.Element):
                pending += (node.position, node.owner)
            elif isinstance(node, tree.ArrayLiteral):
                pending += reversed(node.items)
            elif isinstance(node, tree.Unary):
                pending.append(node.operand)
                if node.operator == "@":
                    self._handle(node.operand)

    def _mention(self, name: tree.Name) -> Use:
        use = self._use(name)
        use.read = True
        use.early |= self._enterable or name.key not in self._ready
        return use

    def _call(self, node: tree.Call) -> list[tree.Expression]:
        """Note a call, and return those of its arguments that are values."""
        args = node.args
        if node.owner is not None:
            return args
        self._mention(node.name)
        key = callee_key(node.name.key, self._references)
        self.called.add(key)
        if key == "starttask" and key not in self._references and args:
            if not isinstance(args[0], tree.Name):
                return args
            key, args = function_key(args[0].key), args[1:]
        if positions := self._references.get(key):
            for position, argument in enumerate(args):
                if position in positions and isinstance(argument, tree.Name):
                    self._use(argument).placed = True
        return args

    def _handle(self, node: tree.Expression) -> None:
        while isinstance(node, tree.Member | tree.Element | tree.Call):
            node = (node.owner or node.name) if isinstance(node, tree.Call) else node.owner
        if isinstance(node, tree.Name):
            self._use(node).placed = True
