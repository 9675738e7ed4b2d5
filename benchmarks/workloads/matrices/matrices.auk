' Multiplies two square matrices.

FUNCTION MakeMatrix(n, shift)
  LOCAL DIM m[n - 1, n - 1]
  FOR i = 0 TO n - 1
    FOR j = 0 TO n - 1
      m[i, j] = (i - j + shift) / (i + j + 1)
    NEXT j
  NEXT i
ENDFUNCTION m

FUNCTION Multiply(a, b, n)
  LOCAL DIM product[n - 1, n - 1]
  FOR i = 0 TO n - 1
    FOR j = 0 TO n - 1
      sum = 0
      FOR k = 0 TO n - 1
        sum = sum + a[i, k] * b[k, j]
      NEXT k
      product[i, j] = sum
    NEXT j
  NEXT i
ENDFUNCTION product

FUNCTION Run(size)
  total = 0
  FOR pass = 1 TO 4
    product = Multiply(MakeMatrix(size, pass), MakeMatrix(size, 7), size)
    FOR i = 0 TO size - 1
      total = total + product[i, i]
    NEXT i
  NEXT pass
ENDFUNCTION total
