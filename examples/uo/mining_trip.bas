# Plans a day's mining: which veins to visit, in what order, and when to walk back to the bank.
# The map and the pack's capacity come from mining_trip.json.
Option Explicit On
Include "Config.bas"

Enum Effort
    Blocked = 0
    Road = 1
    Swamp = 4
End Enum

Structure Spot
    X As Integer
    Y As Integer
End Structure

Class Vein
    Public ReadOnly Property Ore As String
    Public ReadOnly Property Place As Spot
    Public ReadOnly Property Stones As Integer
    Public ReadOnly Property Gold As Integer

    Public Sub New(ByVal name, ByVal where As Spot, ByVal weight, ByVal price)
        Ore = name
        Place = where
        Stones = weight
        Gold = weight * price
    End Sub
End Class

# A binary heap that gives back the value with the least priority first.
Class Queue
    Private priorities As Object
    Private values As Object

    Public Sub New()
        priorities = List()
        values = List()
    End Sub

    Public ReadOnly Property IsEmpty As Boolean
        Get
            Return values.Count() = 0
        End Get
    End Property

    Public Sub Push(ByVal priority, ByVal value)
        priorities.Add(priority)
        values.Add(value)
        Var child = values.Count() - 1
        While child > 0
            Var parent = Int((child - 1) / 2)
            If priorities[parent] <= priorities[child] Then
                Exit While
            End If
            Exchange(parent, child)
            child = parent
        Wend
    End Sub

    Public Function Pop()
        Pop = values[0]
        Var last = values.Count() - 1, parent = 0
        Exchange(0, last)
        priorities.RemoveAt(last)
        values.RemoveAt(last)
        Do
            Var child = 2 * parent + 1
            If child + 1 < last AndAlso priorities[child + 1] < priorities[child] Then
                child += 1
            End If
            If child >= last OrElse priorities[parent] <= priorities[child] Then
                Exit Function
            End If
            Exchange(parent, child)
            parent = child
        Loop
    End Function

    Private Sub Exchange(ByVal one, ByVal other)
        Swap(priorities[one], priorities[other])
        Swap(values[one], values[other])
    End Sub
End Class

Module Land
    Public Var bank As Spot
    Public Var veins = List()
    Var rows, width

    Sub Survey(ByVal map)
        rows = List(map)
        width = Len(rows[0])
        For Var y = 0 To rows.Count() - 1
            If Len(rows[y]) <> width Then
                Throw "Row " & CStr(y + 1) & " of the map is not as wide as the first"
            End If
            For Var x = 0 To width - 1
                Notice(At(x, y))
            Next
        Next
    End Sub

    Private Sub Notice(ByVal here As Spot)
        Select Case Tile(here)
            Case "B"
                bank = here
            Case "i"
                veins.Add(New Vein("iron", here, weight:=24, price:=5))
            Case "c"
                veins.Add(New Vein("copper", here, weight:=18, price:=9))
            Case "g"
                veins.Add(New Vein("gold", here, weight:=30, price:=20))
            Case "v"
                veins.Add(New Vein("valorite", here, weight:=12, price:=60))
        End Select
    End Sub

    Function Tile(ByVal here As Spot) As String
        If here.Y < 0 OrElse here.Y >= rows.Count() Then
            Return ""
        End If
        Return Mid(rows[here.Y], here.X, 1)
    End Function

    Function EffortOf(ByVal here As Spot) As Effort
        Select Case Tile(here)
            Case "#", "~", ""
                Return Effort.Blocked
            Case ","
                Return Effort.Swamp
        End Select
        Return Effort.Road
    End Function

    Function KeyOf(ByVal here As Spot) As Integer
        Return here.Y * width + here.X
    End Function

    # The effort to reach each tile from `start`, by Dijkstra's method. Cut-off tiles have no key.
    Function Distances(ByVal start As Spot)
        Var best = Dictionary(), frontier = New Queue()
        best[KeyOf(start)] = 0
        frontier.Push(0, start)
        Do Until frontier.IsEmpty
            Var here = frontier.Pop()
            For Each near In Neighbours(here)
                Var total = best[KeyOf(here)] + EffortOf(near)
                If total < best.Get(KeyOf(near), 2147483647) Then
                    best[KeyOf(near)] = total
                    frontier.Push(total, near)
                End If
            Next
        Loop
        Return best
    End Function

    Private Function Neighbours(ByVal here As Spot)
        Neighbours = List()
        For Var turn = 0 To 3
            Var near = At(here.X + (turn = 0) - (turn = 1), here.Y + (turn = 2) - (turn = 3))
            If EffortOf(near) <> Effort.Blocked Then
                Neighbours.Add(near)
            End If
        Next
    End Function
End Module

Function At(ByVal x, ByVal y) As Spot
    At.X = x
    At.Y = y
End Function

Sub Swap(ByRef one, ByRef other)
    Var kept = one
    one = other
    other = kept
End Sub

Function Column(ByVal value, ByVal width) As String
    Return Right(Space(width) & CStr(value), width)
End Function

Function Where(ByVal here As Spot) As String
    Return "(" & CStr(here.X) & ", " & CStr(here.Y) & ")"
End Function

# The position in `veins` of the one that pays best for the walk and fits the pack, or -1.
Function BestVein(ByVal veins, ByVal distance, ByVal room) As Integer
    Var bestRate = 0
    BestVein = -1
    For Var position = 0 To veins.Count() - 1
        Var vein = veins[position]
        Var rate = vein.Gold / distance[Land.KeyOf(vein.Place)]
        If vein.Stones <= room And rate > bestRate Then
            bestRate = rate
            BestVein = position
        End If
    Next
End Function

Function Workable(ByVal capacity)
    Var distance = Land.Distances(Land.bank)
    Workable = List()
    For Each vein In Land.veins
        If Not distance.ContainsKey(Land.KeyOf(vein.Place)) Then
            UO.Print("No path leads to the " & vein.Ore & " at " & Where(vein.Place))
        ElseIf vein.Stones > capacity Then
            UO.Print("The " & vein.Ore & " at " & Where(vein.Place) & " is too heavy")
        Else
            Workable.Add(vein)
        End If
    Next
End Function

Sub Main()
    Var settings = Config.Load("mining_trip.json", JsonParse('{"capacity": 100, "map": ["B.i"]}'))
    Var capacity = settings["capacity"]
    Land.Survey(settings["map"])

    Var remaining = Workable(capacity), earned = Dictionary()
    Var here = Land.bank, carried = 0, walked = 0
    UO.Print("  walk  pack  stop")
    While remaining.Count() > 0 Or carried > 0
        Var distance = Land.Distances(here)
        Var choice = BestVein(remaining, distance, capacity - carried)
        Var stop = "the bank"
        If choice < 0 Then
            here = Land.bank
            carried = 0
        Else
            Var vein = remaining[choice]
            remaining.RemoveAt(choice)
            here = vein.Place
            carried += vein.Stones
            earned[vein.Ore] = earned.Get(vein.Ore, 0) + vein.Gold
            stop = vein.Ore & " at " & Where(here)
        End If
        walked += distance[Land.KeyOf(here)]
        UO.Print(Column(distance[Land.KeyOf(here)], 6) & Column(carried, 6) & "  " & stop)
    Wend

    Var total = 0
    For Each gold In earned.Values()
        total += gold
    Next
    UO.Print("Gold by ore: " & JsonStringify(earned))
    Return CStr(total) & " gold for " & CStr(walked) & " steps, " & CStr(Round(total / walked, 2)) & " a step"
End Sub
