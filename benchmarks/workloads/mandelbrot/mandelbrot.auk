' Counts the iterations over a square picture of the Mandelbrot set.

FUNCTION Escape(cx, cy)
  x = 0
  y = 0
  turns = 0
  WHILE turns < 100 AND x * x + y * y <= 4
    nextX = x * x - y * y + cx
    y = 2 * x * y + cy
    x = nextX
    INC turns
  ENDWHILE
ENDFUNCTION turns

FUNCTION Run(size)
  total = 0
  FOR row = 0 TO size - 1
    FOR column = 0 TO size - 1
      total = total + Escape(3 * column / size - 2, 3 * row / size - 1.5)
    NEXT column
  NEXT row
ENDFUNCTION total
