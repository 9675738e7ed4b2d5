"""Finds what a name means in one procedure, and keeps track of which locals must exist."""

from collections.abc import Iterator

from tercet.languages.uo.library import BUILTINS, METHODS
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.model import (
    PLAIN,
    Binding,
    EnumMember,
    Global,
    Local,
    Procedure,
    Property,
    visible,
)
from tercet.languages.uo.resolve.session import Session
from tercet.languages.uo.resolve.stores import Stores
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Expr
from tercet.source.diagnostics import Fix
from tercet.source.symbols import Symbol, SymbolKind
from tercet.source.text import Span

MAX_PATH = 64
SELECTORS = (
    "self", "backpack", "finditem", "lasttarget", "lastcontainer", "laststatus", "lastcorpse",
    "lastattack", "lastobject", "ground", "my",
    # Filters
    "above", "alive", "all", "below", "dead", "east", "far", "human", "medium", "mob", "near",
    "north", "npc", "south", "west",
    # Layers
    "Arms", "BackpackLayer", "Bank", "Beard", "Bpack", "Brace", "Bracelet", "Cloak", "Ear",
    "Earrings", "Face", "Gloves", "Hair", "Hat", "Helmet", "Invalid", "LeftHand", "Legs", "Lhand",
    "Mount", "NRstk", "Neck", "Necklace", "OneHanded", "Pants", "Rhand", "RightHand", "Ring",
    "Robe", "Rstk", "Sell", "Shirt", "Shoes", "ShopBuy", "ShopBuyRestock", "ShopSell", "Skirt",
    "Talisman", "Torso", "Tunic", "TwoHanded", "Waist",
)  # fmt: skip
PREDEFINED: dict[str, int | str] = {"true": 1, "false": 0, **{w.lower(): w for w in SELECTORS}}


class Path:
    """A dotted name, with the prefix that `With` may have put in front."""

    def __init__(self, span: Span, prefix: str = "") -> None:
        self.span = span
        self.text = prefix + span.text
        self.parts = self.text.split(".")
        self.prefixed = bool(prefix)

    def key(self, count: int) -> str:
        return ".".join(self.parts[:count]).lower()

    def upto(self, count: int) -> Span:
        """Return the span of the first `count` parts."""
        span = self.span
        if count == len(self.parts):
            return span
        end = span.end - sum(len(part) + 1 for part in self.parts[count:])
        return Span(span.source, span.start, max(end, span.start))

    def part(self, position: int) -> Span:
        end = self.upto(position + 1).end
        return Span(self.span.source, max(end - len(self.parts[position]), self.span.start), end)


class NameResolver:
    def __init__(
        self, session: Session, stores: Stores, procedure: Procedure | None, module: str
    ) -> None:
        """A global's initializer has no `procedure`."""
        self.session = session
        self.model = session.model
        self.stores = stores
        self.procedure = procedure
        self.owner = procedure.owner if procedure else None
        self.module = module
        self.explicit = False
        self.locals: dict[str, Local] = {}
        self.receivers: list[str | None] = []
        """For each open `With`, its prefix, or `None` if it holds a value."""
        self.effects = 0
        """Grows with each expression that may do more than give a value."""
        self.orderly = True
        """Whether nothing can jump past what is being resolved."""
        self._sure: list[Local] = []
        self._doubts: list[tuple[Local, Path, bool]] = []
        self._early: list[tuple[Local, Span]] = []
        """Reads to index once the line that makes the variable, further down, has been seen."""

    # Locals

    def local(self, name: str, span: Span) -> Local:
        folded = name.lower()
        if folded not in self.locals:
            self.locals[folded] = Local(name, self._outer(folded, span))
        return self.locals[folded]

    def _outer(self, folded: str, span: Span) -> Expr | None:
        member = self.owner.members.get(folded) if self.owner else None
        if member is not None and not isinstance(member, Procedure):
            return bound.Member(span, bound.Me(span), member.symbol.name)
        if isinstance(variable := visible(self.model.variables, folded, self.module), Global):
            return bound.GlobalUse(span, variable)
        if folded in self.session.host.variables:
            return bound.HostVariable(span, self.session.host.variables[folded].name)
        return tree.Constant(span, PREDEFINED[folded]) if folded in PREDEFINED else None

    def is_variable(self, folded: str, span: Span) -> bool:
        """Whether the text so far has given the name a value."""
        local = self.locals.get(folded)
        return bool(local and local.bindings) or self._outer(folded, span) is not None

    def declare(self, name: Span, symbol: Symbol, binding: Binding | None) -> Local:
        """With no `binding`, it gets none that it did not have."""
        local, session = self.local(name.text, name), self.session
        result = self.procedure.result if self.procedure else None
        if local is result or (self.owner and local.name.lower() == "me"):
            message = f"`{name.text}` already means something in this procedure"
            session.error("duplicate-name", message, name, "Choose another name")
        if local.symbol is None:
            local.symbol = session.declare(symbol)
        else:
            session.refer(name, local.symbol, writes=True)
        local.declared = True
        if binding is not None:
            local.bindings.add(binding)
            self.stores.change(local)
            self.assure(local)
        return local

    def symbol(self, name: Span, kind: SymbolKind, signature: str) -> Symbol:
        symbol = Symbol(name.text, kind, name, name, signature=signature)
        if self.procedure is not None:
            symbol.scope, symbol.parent = self.procedure.syntax.span, self.procedure.symbol
        return symbol

    def assure(self, local: Local) -> None:
        if self.orderly and not local.sure:
            local.sure = True
            self._sure.append(local)

    def mark(self) -> int:
        return len(self._sure)

    def forget(self, mark: int) -> None:
        """Leave a block that may not have run, and so may have declared nothing."""
        while len(self._sure) > mark:
            self._sure.pop().sure = False

    def use(self, span: Span, *, writes: bool = False) -> Expr:
        name, session = span.text, self.session
        if self.owner and name.lower() == "me":
            return bound.Me(span)
        local = self.local(name, span)
        outer = local.outer
        if outer is None and not local.declared and self.explicit:
            session.error(
                "undeclared-variable", f"`{name}` is not declared", span, self.advice(span)
            )
            local.declared = True
        if isinstance(outer, bound.Member) and not local.sure:
            self._note_member(outer.name)
        self.refer_local(local, span, writes=writes)
        return bound.Use(span, local, local.sure)

    def refer_local(self, local: Local, span: Span | None, *, writes: bool = False) -> None:
        if self.session.index is None or span is None:
            return
        outer, symbol = local.outer, local.symbol
        if symbol is None and isinstance(outer, bound.GlobalUse):
            symbol = outer.variable.symbol
        elif symbol is None and isinstance(outer, bound.Member) and self.owner:
            symbol = self.owner.members[outer.name.lower()].symbol
        elif symbol is None and isinstance(outer, bound.HostVariable):
            symbol = self.session.host.variables[outer.name.lower()]
        elif symbol is None and writes:
            local.symbol = self.session.declare(self.symbol(span, "variable", span.text))
            return
        elif symbol is None:
            self._early.append((local, span))
        self.session.refer(span, symbol, writes=writes)

    def advice(self, span: Span) -> Fix:
        """Say what to do about a name that is no variable."""
        name = span.text
        if visible(self.model.procedures, name.lower(), self.module) or name.lower() in BUILTINS:
            return Fix("To call it, add `()`", span, f"{name}()")
        if name.lower() in ("nothing", "null"):
            return Fix("There is no such literal: a `Var` with no value holds Unit")
        return self.session.respell(span, self._variable_names) or Fix(f"Write `Dim {name}` first")

    def _variable_names(self) -> Iterator[str]:
        yield from (local.name for local in self.locals.values() if local.bindings)
        yield from (variable.name for variable in self.model.variables.values())
        yield from (variable.name for variable in self.session.host.variables.values())

    # Paths

    def path(self, span: Span) -> Path | None:
        session = self.session
        if span.text.count(".") >= MAX_PATH:
            message = f"A name has at most {MAX_PATH} parts"
            session.error("too-long", message, span, "Keep part of the path in a variable")
        elif not span.text.startswith("."):
            return Path(span)
        elif self.receivers or session.dialect.old_spelling:
            return Path(span, (self.receivers and self.receivers[-1]) or "")
        else:
            message = "A name can start with a dot only inside `With`"
            session.error("misplaced-statement", message, span, "Put the object before the dot")
        return None

    def read(self, path: Path, count: int, *, writes: bool = False, called: bool = False) -> Expr:
        """Resolve the first `count` parts as a value. If `called`, a call depends on it."""
        value, used = self._root(path, count, writes, called)
        for position in range(used, count):
            last = position == count - 1
            self.refer_member(value, path.part(position), writes=writes and last)
            self._note_member(path.parts[position])
            value = bound.Member(path.upto(position + 1), value, path.parts[position])
        return value

    def _root(self, path: Path, count: int, writes: bool, called: bool) -> tuple[Expr, int]:
        """Resolve the longest start of the path that is one name, and count its parts."""
        if not path.parts[0] and self.receivers:
            return bound.Receiver(path.span), 1
        for used in range(count, 1, -1):
            if value := self._qualified(path, used, writes and used == count):
                return value, used
        first = path.key(1)
        known = self.is_variable(first, path.span) or (self.owner is not None and first == "me")
        dotted = len(path.parts) > 1
        doubtful = (dotted and first == "uo") or (self.explicit and (dotted or called))
        if path.prefixed or (doubtful and not known) or (called and self._is_word(first, path)):
            return self.unknown(path, called=called), count
        used = count if self.session.dialect.old_spelling and not known else 1
        span = path.upto(used)
        value = self.use(span, writes=writes and used == count)
        if isinstance(value, bound.Use) and not value.local.bindings and not value.local.outer:
            self._doubts.append((value.local, path, called))
        return value, used

    def _is_word(self, folded: str, path: Path) -> bool:
        """Whether a name is only a predefined word, as in `Dead()` written for `UO.Dead()`."""
        local = self.locals.get(folded)
        bound_here = bool(local and local.bindings)
        return not bound_here and isinstance(self._outer(folded, path.span), tree.Constant)

    def _qualified(self, path: Path, count: int, writes: bool) -> Expr | None:
        key, span, session = path.key(count), path.upto(count), self.session
        if session.dialect.old_spelling and not path.prefixed and self.is_variable(key, span):
            variable = self.model.variables.get(key)
            if key in self.locals or (variable is not None and not variable.module):
                return self.use(span, writes=writes)
        if variable := visible(self.model.variables, key, self.module):
            session.check_access(variable, self.module, span)
            session.refer_path(span, variable, writes=writes)
            if isinstance(variable, EnumMember):
                return tree.Constant(span, variable.value)
            return bound.GlobalUse(span, variable)
        if symbol := session.host.variables.get(key):
            session.refer(span, symbol)
            return bound.HostVariable(span, symbol.name)
        function = session.host.functions.get(key)
        if function is None:
            return None
        session.refer(span, function.symbol)
        function = function.form_for(0)
        if not function.accepts(0):
            message = f"`{function.symbol.name}` needs arguments"
            fix = Fix(f"It is `{function.symbol.signature}`")
            return session.unresolved("argument-count", message, span, fix)
        self.effects += 1
        return bound.HostCall(span, function, [], [])

    def _note_member(self, name: str) -> None:
        owners = self.model.owners.get(name.lower(), ())
        self.effects += any(isinstance(owner.members[name.lower()], Property) for owner in owners)

    def refer_member(self, holder: Expr, name: Span, *, writes: bool = False) -> None:
        """Index a member, if the declared type of `holder`, or else its name alone, tells which."""
        if self.session.index is None:
            return
        folded = name.text.lower()
        owners = self.model.owners.get(folded, [])
        type_ = None
        if isinstance(holder, bound.Use) and holder.local.symbol:
            type_ = holder.local.symbol.type
        likely = [owner for owner in owners if owner.symbol is type_]
        if not likely and self.owner in owners:
            private = self.owner.members[folded].private
            likely = [self.owner] if private or isinstance(holder, bound.Me) else []
        if not likely and not any(folded in methods for methods in METHODS.values()):
            likely = owners
        if len(likely) == 1:
            self.session.refer(name, likely[0].members[folded].symbol, writes=writes)

    def target(self, span: Span, *, creates: bool) -> Expr:
        """Resolve what is assigned to. Only plain assignment `creates` a missing variable."""
        path, session = self.path(span), self.session
        if path is None:
            return tree.Failure(span)
        target = self.read(path, len(path.parts), writes=True)
        local = target.local if isinstance(target, bound.Use) else None
        meaning = local.outer if local and not local.declared else target
        truth = path.key(2) in ("true", "false") and not session.dialect.old_spelling
        if truth or isinstance(meaning, bound.Me | bound.HostVariable | bound.HostCall):
            return session.error("bad-target", f"`{span.text}` cannot be assigned to", span)
        if isinstance(meaning, bound.GlobalUse):
            constant = meaning.variable.binding.constant
        else:
            constant = bool(local and local.bindings and all(b.constant for b in local.bindings))
        if constant or isinstance(target, tree.Constant):
            message = f"`{span.text}` is a constant, so this will fail"
            session.warn("constant-assigned", message, span, "Declare it with `Dim`")
        self.stores.store(self.procedure, target)
        if creates and local and not local.sure and isinstance(local.outer, tree.Constant | None):
            local.bindings.add(PLAIN)
            self.assure(local)
        return target

    # Names that mean nothing

    def finish(self) -> None:
        """Report the names that have turned out never to be given a value."""
        for local, span in self._early:
            self.session.refer(span, local.symbol)
        for local, path, called in self._doubts:
            if local.bindings:
                continue
            if called or (len(path.parts) > 1 and self._is_prefix(path.key(1))):
                local.missing = self.unknown(path, called=called)
            elif local.missing is None:
                message = f"`{local.name}` is never given a value"
                fix = self.advice(path.upto(local.name.count(".") + 1))
                local.missing = tree.Failure(path.span, message, fix.message)
                if not self.explicit:
                    self.session.warn("undeclared-variable", message, fix.span or path.span, fix)

    def _is_prefix(self, folded: str) -> bool:
        return folded in self.model.modules or bool(visible(self.model.types, folded, self.module))

    def unknown(self, path: Path, *, called: bool) -> tree.Failure:
        session, span, folded = self.session, path.span, path.text.lower()
        if folded.startswith("uo."):
            return self._unknown_command(path, called)
        message, fix = f"`{path.text}` is not defined", None
        if f"uo.{folded}" in session.host.functions or f"uo.{folded}" in BUILTINS:
            own = (overloads[0].name for overloads in self.model.procedures.values())
            fix = session.respell(span, lambda: own)
            fix = fix or Fix("A game command needs `UO.`", span, f"UO.{path.text}", safe=called)
        elif not called and visible(self.model.procedures, folded, self.module) is not None:
            fix = Fix("To call it, add `()`", span, f"{span.text}()")
        elif visible(self.model.events, folded, self.module):
            fix = Fix("An event is raised with `RaiseEvent`", span, f"RaiseEvent {span.text}")
        elif (type_ := visible(self.model.types, path.key(1), self.module)) in self.model.records:
            assert type_ is not None
            message = f"`{type_.name}` is a type, not a value"
            fix = Fix(f"Make one with `New {type_.name}()`")
        fix = fix or session.respell(span, lambda: self._all_names(called))
        return session.unresolved("unknown-name", message, span, fix)

    def _all_names(self, called: bool) -> Iterator[str]:
        if called:
            yield from (overloads[0].name for overloads in self.model.procedures.values())
            yield from (function.symbol.name for function in self.session.host.functions.values())
            yield from (builtin.name for builtin in BUILTINS.values())
        yield from self._variable_names()

    def _unknown_command(self, path: Path, called: bool) -> tree.Failure:
        """Scripts use far more commands than an offline host has, so only a slip is refused."""
        session, span = self.session, path.span
        if not called and path.text.lower() in BUILTINS:
            message = f"`{path.text}` is a command, not a value"
            return session.unresolved("unknown-name", message, span, Fix("Add its arguments"))
        message, meant = (
            f"This host has no command `{path.text}`",
            session.commands.meant(path.text),
        )
        if meant is None:
            fix = Fix("Run the script on a host that has it")
            return session.doomed("unknown-command", message, span, fix)
        fix = Fix(f"Did you mean `{meant}`?", span, meant[2:] if path.prefixed else meant)
        refuse = session.unresolved if session.commands.hosted else session.doomed
        return refuse("unknown-command", message, span, fix)
