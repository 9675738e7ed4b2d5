' The sieve of Eratosthenes, with a new array each time.

Function CountPrimes(limit)
    Dim prime[limit]
    For Var i = 0 To limit
        prime[i] = True
    Next
    Var count = 0
    For Var n = 2 To limit
        If prime[n] Then
            count += 1
            For Var multiple = n + n To limit Step n
                prime[multiple] = False
            Next
        End If
    Next
    Return count
End Function

Function Run(size)
    Var total = 0
    For Var pass = 1 To 40
        total += CountPrimes(size + pass)
    Next
    Return total
End Function
