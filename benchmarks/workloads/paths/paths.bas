' Breadth-first search for the shortest way across a map with scattered walls.

Const Side = 32

Function MakeMap()
    Dim blocked[Side - 1][Side - 1]
    Var seed = 1
    For Var y = 0 To Side - 1
        For Var x = 0 To Side - 1
            seed = (seed * 75 + 74) Mod 65537
            blocked[y][x] = seed Mod 5 = 0
        Next
    Next
    Return blocked
End Function

Sub Visit(blocked, distance, queue, x, y, steps)
    If x >= 0 And x < Side And y >= 0 And y < Side Then
        If Not blocked[y][x] And distance[y][x] < 0 Then
            distance[y][x] = steps
            queue.Add(y * Side + x)
        End If
    End If
End Sub

Function PathLength(blocked, fromX, fromY, toX, toY)
    Dim distance[Side - 1][Side - 1]
    For Var row = 0 To Side - 1
        For Var column = 0 To Side - 1
            distance[row][column] = -1
        Next
    Next
    Var queue = List()
    Visit(blocked, distance, queue, fromX, fromY, 0)
    Var head = 0
    While head < queue.Count()
        Var x = queue[head] Mod Side
        Var y = Int(queue[head] / Side)
        Var steps = distance[y][x]
        If x = toX And y = toY Then
            Return steps
        End If
        head += 1
        Visit(blocked, distance, queue, x + 1, y, steps + 1)
        Visit(blocked, distance, queue, x - 1, y, steps + 1)
        Visit(blocked, distance, queue, x, y + 1, steps + 1)
        Visit(blocked, distance, queue, x, y - 1, steps + 1)
    Wend
    Return -1
End Function

Function Run(size)
    Var blocked = MakeMap()
    Var total = 0
    For Var i = 1 To size
        total += PathLength(blocked, i * 7 Mod Side, i Mod 5, i * 11 Mod Side, Side - 1 - i Mod 3)
    Next
    Return total
End Function
