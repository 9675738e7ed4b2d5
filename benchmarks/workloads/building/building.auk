' Builds reports from small pieces: words, numbers and padding.

FUNCTION Pad$(text$, width)
  WHILE Len(text$) < width
    text$ = "0" + text$
  ENDWHILE
ENDFUNCTION text$

FUNCTION Report$(day)
  text$ = ""
  FOR n = 1 TO 100
    text$ = text$ + "item " + Pad$(Str(n), 4) + ": " + Str(day * n) + " gold"
    IF n MOD 3 = 0 THEN text$ = text$ + " (sold)"
    text$ = text$ + Chr(10)
  NEXT n
ENDFUNCTION text$

FUNCTION Run(size)
  total = 0
  FOR day = 1 TO size
    text$ = Report$(day)
    total = total + Len(text$) + Asc(Mid(text$, day MOD 1000 + 1, 1))
  NEXT day
ENDFUNCTION total
