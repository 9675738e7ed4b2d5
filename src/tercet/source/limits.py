"""What shape a program's source may have. Each limit is far above what people write."""

MAX_FILES = 128
MAX_INCLUDE_DEPTH = 32
# Blocks, brackets and prefix operators inside one another.
MAX_NESTING = 256
# Operators, calls, indexes or fields in a row: each makes the tree one level deeper.
MAX_CHAIN = 2000
# Past this many errors the rest are rarely news, and a file of noise is refused quickly.
MAX_ERRORS = 100
