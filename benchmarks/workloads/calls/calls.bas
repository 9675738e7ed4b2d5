' Recursive calls that do almost nothing else.

Function Fib(n)
    If n < 2 Then
        Return n
    End If
    Return Fib(n - 1) + Fib(n - 2)
End Function

Function Run(size)
    Var total = 0
    For Var i = 1 To size
        total += Fib(12 + i Mod 10)
    Next
    Return total
End Function
