"""Writes and reads objects that refer to one another, with no recursion.

A number, a short text, a boolean and nothing are tokens as they are. Any other value is a binary
token: the number of a node. The heads of all nodes come first, and then what fills each.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from time import thread_time
from typing import TYPE_CHECKING, Any

from tercet.embed.saving import envelope, frames
from tercet.errors import SaveError
from tercet.runtime.host import Host
from tercet.runtime.stored import COUNT, Form, Step, Stored, require
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES
from tercet.runtime.values import MISSING
from tercet.scheduler.instance import ScriptInstance
from tercet.scheduler.limits import spell_bytes

if TYPE_CHECKING:
    from tercet.embed.engine import Engine
    from tercet.interop.binding import Binding

SHORT_TEXT = 40
_BATCH = 4096
_AS_THEY_ARE = frozenset({float, bool, type(None)})
_INTEGERS = {int}
_LEAST, _GREATEST = -(2**63), 2**63 - 1
_BARRED = object()
# An honest save takes a small part of this. It bounds colliding keys, and sources that expand.
_SECONDS, _SECONDS_PER_BYTE = 30.0, 5e-6


class Catalogue:
    """The forms and steps of one language, with the engine's own."""

    def __init__(self, stored: Stored, forms: Sequence[Form], steps: Sequence[Step]) -> None:
        self.stored = stored
        self.forms = {form.name: form for form in (*forms, *stored.forms)}
        self.by_class = {form.cls: form for form in reversed(self.forms.values())}
        self.frames = {form.name: form for form in stored.frames}
        self.steps = {step.name: step for step in (*steps, *stored.steps)}
        self.by_functions = {frames.functions_of(step): step for step in self.steps.values()}
        assert len(self.forms) == len(forms) + len(stored.forms)
        assert len(self.steps) == len(steps) + len(stored.steps)


class GraphWriter:
    recorded = False

    def __init__(
        self,
        instance: ScriptInstance,
        binding: "Binding | None",
        catalogue: Catalogue,
        known: Sequence[str],
        simplify: Callable[["GraphWriter", Any], Any],
    ) -> None:
        """The `known` texts are its first nodes. `simplify` is for values that have no form."""
        self.instance = instance
        self.binding = binding
        self.catalogue = catalogue
        self._simplify = simplify
        self._out: list[Any] = []
        self._heads: list[Any] = []
        self._nodes: list[Any] = [*known]
        self._forms: list[Form | None] = [None] * len(known)
        self._known = len(known)
        self._texts = {text: _reference(at) for at, text in enumerate(known)}
        self._values: dict[int, Any] = {}
        self._inner: dict[int, bytes] = {}
        self._kinds: dict[Form, int] = {}
        self._classes: dict[type, Form | None] = {}
        self._originals: list[Any] = []
        """What was simplified, kept so that no other object comes to have its id."""

    def token(self, scalar: Any) -> None:
        self._out.append(scalar)

    def value(self, value: Any) -> None:
        token = self._token_for(value)
        self._out.append(token)

    def values(self, values: Sequence[Any]) -> None:
        classes = {*map(type, values)}
        whole = classes == _INTEGERS and min(values) >= _LEAST and max(values) <= _GREATEST
        tokens = values if whole or classes <= _AS_THEY_ARE else [*map(self._token_for, values)]
        self._out.append(len(values))
        self._out += tokens

    def node(self, target: Any, form: Form | None = None) -> None:
        token = self._inner.get(id(target)) or self._values.get(id(target))
        if token is None:
            form = form or self._form_of(type(target))
            token = self._token_for(target) if form is None else self._add(target, form)
        self._out.append(token)

    def frames(self, entries: Sequence[Any]) -> None:
        frames.write(self, entries)

    def _token_for(self, value: Any) -> Any:
        cls = type(value)
        if cls is str:
            if len(value) <= SHORT_TEXT:
                return value
            if value not in self._texts:
                self._texts[value] = self._add(value, self.catalogue.forms["text"])
            return self._texts[value]
        if cls in _AS_THEY_ARE or (cls is int and _LEAST <= value <= _GREATEST):
            return value
        if (token := self._values.get(id(value))) is not None:
            return token
        form = self._form_of(cls)
        if form is not None and not form.inner:
            return self._add(value, form)
        self._originals.append(value)
        token = self._values[id(value)] = self._token_for(self._simplify(self, value))
        return token

    def _form_of(self, cls: type) -> Form | None:
        if cls not in self._classes:
            by_class = self.catalogue.by_class
            own = (base for base in cls.__mro__ if base.__module__.startswith("tercet."))
            self._classes[cls] = next(filter(None, map(by_class.get, (cls, *own))), None)
        return self._classes[cls]

    def _add(self, target: Any, form: Form) -> bytes:
        head: list[Any] = []
        if form.has_head:
            outer, self._out = self._out, head
            form.head(self, target)
            self._out = outer
        self._heads.append(self._kinds.get(form, form.name))
        self._kinds.setdefault(form, len(self._kinds))
        self._heads += head
        token = _reference(len(self._nodes))
        (self._inner if form.inner else self._values)[id(target)] = token
        self._nodes.append(target)
        self._forms.append(form)
        return token

    def finish(self) -> list[memoryview]:
        """Write all that has been referred to, and return the heads and then the rest."""
        heads, parts = [], []
        for target, form in zip(self._nodes, self._forms, strict=True):
            if form is not None:
                form.write(self, target)
            if len(self._out) > _BATCH:
                heads.append(envelope.packed(self._heads))
                parts.append(envelope.packed(self._out))
                self._heads, self._out = [], []
        count = envelope.packed([len(self._nodes) - self._known])
        return [count, *heads, envelope.packed(self._heads), *parts, envelope.packed(self._out)]


def _reference(number: int) -> bytes:
    return number.to_bytes((number.bit_length() + 7) // 8 or 1)


class GraphReader:
    instance: ScriptInstance
    binding: "Binding | None"
    host: Host
    catalogue: Catalogue
    recorded = with_traps = False

    def __init__(self, engine: "Engine", data: bytes, memory: int | None) -> None:
        self.engine = engine
        self._tokens: Iterator[Any] = envelope.opened(data)
        self.token: Callable[[], Any] = self._tokens.__next__
        self._memory = memory
        # A script may be somewhat past its limit before that is found.
        self._allowed = float("inf") if memory is None else 2 * memory + (1 << 16)
        self._size = len(data)
        self._deadline = thread_time() + _SECONDS + len(data) * _SECONDS_PER_BYTE
        self.paid = 0
        self.nodes: list[Any] = []
        self.checks: list[tuple[Callable[[Any, Any], object], Any]] = []
        self.variables: dict[str, Any] = {}
        self._values: list[Any] = []
        self._forms: list[Form | None] = []
        self._texts: dict[str, str] = {}
        self._ending: dict[str, set[int]] = {}

    def pay(self, size: int) -> None:
        self.paid += size
        if self.paid > self._allowed:
            raise SaveError(
                f"The saved script needs more than its memory limit of"
                f" {spell_bytes(self._memory or 0)}. Restore it with larger `Limits`"
            )

    def check_time(self) -> None:
        if thread_time() > self._deadline:
            raise SaveError("This save takes far longer to open than any of its size should")

    def count(self, price: int = ELEMENT_BYTES) -> int:
        count: int = COUNT.read(self)
        require(count <= self._size)
        self.pay(count * price)
        return count

    def value(self, *, unset: bool = False) -> Any:
        token = self.token()
        return MISSING if unset and token == b"" else self._value_of(token)

    def _value_of(self, token: Any) -> Any:
        cls = type(token)
        if cls is bytes:
            value = self._values[int.from_bytes(token)]
            require(token and value is not _BARRED)
            return value
        if cls is str:
            if token not in self._texts:
                self.pay(token.__sizeof__())
            return self._texts.setdefault(token, token)
        require(cls in _AS_THEY_ARE or (cls is int and token <= _GREATEST))
        return token

    def values(self) -> list[Any]:
        count, values = self.count(), list[Any]()
        while (left := count - len(values)) > 0:
            batch = [*islice(self._tokens, min(left, _BATCH))]
            require(batch)
            classes = {*map(type, batch)}
            plain = classes <= _AS_THEY_ARE or (classes == _INTEGERS and max(batch) <= _GREATEST)
            values += batch if plain else map(self._value_of, batch)
        return values

    def table(self) -> dict[Any, Any]:
        keys, values = self.values(), self.values()
        require(len(keys) == len(values))
        self.pay(len(keys) * (ENTRY_BYTES - 2 * ELEMENT_BYTES))
        table: dict[Any, Any] = {}
        pairs = zip(keys, values, strict=True)
        for start in range(0, len(keys), 256):
            table.update(islice(pairs, 256))
            if start:
                self.check_time()
        return table

    def node(self, form: Form | None = None) -> Any:
        token = self.token()
        require(type(token) is bytes and token)
        number = int.from_bytes(token)
        target, found = self.nodes[number], self._forms[number]
        usual = found is not None and self.catalogue.by_class[found.cls] is found
        require(found is form if form else usual)
        return target

    def frames(self) -> list[Any]:
        return frames.read(self)

    def require_end(self, first: Any, slot: str) -> None:
        ending, path = self._ending.setdefault(slot, set()), set[int]()
        while first is not None and id(first) not in ending:
            require(id(first) not in path)
            path.add(id(first))
            first = getattr(first, slot, None)
        ending |= path

    def make_nodes(self, known: Sequence[str]) -> None:
        self.nodes += known
        self._values += known
        self._forms += [None] * len(known)
        kinds: list[Form] = []
        for _ in range(self.count(0)):
            kind = self.token()
            if type(kind) is str:
                require(len(kinds) < len(self.catalogue.forms))
                kinds.append(self.catalogue.forms[kind])
            form = kinds[-1 if type(kind) is str else kind]
            self.pay(form.price)
            self.nodes.append(target := form.make(self))
            self._values.append(_BARRED if form.inner else target)
            self._forms.append(form)
            if form.has_head:
                self.check_time()

    def fill_nodes(self) -> None:
        for target, form in zip(self.nodes, self._forms, strict=True):
            if form is not None:
                form.fill(self, target)
                if form.check is not None:
                    self.checks.append((form.check, target))
        require(not [*islice(self._tokens, 1)])
        for check, target in self.checks:
            check(self, target)
            self.check_time()
