"""Compiles the engine's own hottest Python, marked `@compiled`, ahead of time. It sees no script.

The source is the meaning, and the code is only quicker: it reads slots by their offsets, keeps
numbers out of objects, and calls other marked functions directly. All else goes to Python's C API.

- `int`, `float` and `bool` in an annotation mean a machine value, and an `int` must fit 64 bits.
  Under any other name, such as an alias, a number stays an object.
- A local has the type of its annotation, or else of its first value. So has a slot, in `__init__`.
  Each value is checked where it is relied on, so a wrong annotation raises `TypeError`.
- A global is looked up once. A marked method that no subclass overrides is called directly.
- There are no comprehensions, lambdas, f-strings, `with` or `assert`. An exception that is raised
  in a handler gets no `__context__`, and tracebacks leave these functions out.

Building fails on anything else.
"""
