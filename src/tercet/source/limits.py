"""How large a program's source may be. Each limit is far above what people write."""

# In characters, for a program with all that it includes and all that its macros expand to.
MAX_SOURCE_LENGTH = 16 * 1024 * 1024
MAX_FILES = 128
MAX_INCLUDE_DEPTH = 32
# Blocks, brackets and prefix operators inside one another.
MAX_NESTING = 256
# Operators, calls, indexes or fields in a row: each makes the tree one level deeper.
MAX_CHAIN = 2000
# Past this many errors the rest are rarely news, and a file of noise is refused quickly.
MAX_ERRORS = 100
