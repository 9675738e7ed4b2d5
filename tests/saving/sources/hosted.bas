Event Baked(what As String)
Module Oven
    Public Dim loaves = 0
End Module
Structure Spot
    Public x As Integer
End Structure
Class Baker
    Public name As String
End Class
Dim first = Slowly(1)

Function Slowly(n)
    Wait(10)
    Return n
End Function
Sub Eat(ByVal what As String)
    Wait(20)
    UO.Print("ate " & what)
End Sub
Sub Heard(ByVal text As String, ByVal serial As Integer, ByVal name As String, ByVal hue As Integer)
    Wait(20)
    UO.Print(text)
End Sub
Sub Tick()
    Oven.loaves += 1
    Wait(5)
End Sub
Function Count()
    UO.Print(Oven.loaves)
    Return 1
End Function
Sub OnHit(n)
    Wait(30)
    UO.Print(n + first)
End Sub
Function Later(who, data)
    UO.Print(who.name)
End Function
Async Function Bake(ByVal n) As Task(Of Integer)
    Await Delay(100 * n)
    Wait(10)
    If n = 2 Then
        Throw "burnt"
    End If
    Return n
End Function
Async Function Both() As Task
    Var a = Bake(1), b = Bake(2)
    Await Delay(300)
    Dim got = Await a
    UO.Print(got)
    Try
        Await b
    Catch e
        UO.Print(e)
    End Try
End Function
Sub Main()
    Var s As Spot, who = New Baker(), table = Dictionary(), items = List(), stream = MemoryStream()
    Var flags = JsonParse("[true, false, null]"), dice = Rnd(), note = File("note.txt")
    table["a"] = 1
    table["b"] = s
    items.Add(who)
    Keep(AddressOf Count)
    AddHandler Baked, AddressOf Eat
    AddHandler UO.JournalEntry, AddressOf Heard
    Var clock = CreateTimer(50, AddressOf Tick)
    clock.Start()
    For Each pair In table
        For Each item In items
            RaiseEvent Baked(pair.Key())
        Next
    Next
    Var job = Both()
    Wait Until job.IsCompleted() Timeout 5000
    Try
        Try
            Throw "late"
        Finally
            UO.Print(Approval("T-1"))
        End Try
    Catch e
        UO.Print(e & JsonStringify(flags) & CStr(Rnd()))
    End Try
    While Oven.loaves < 12
    Wend
    clock.Dispose()
    items.Add(note)
    items.Add(stream)
End Sub
