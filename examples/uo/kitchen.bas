# Three dishes cook at once while a timer keeps the fire going. Nothing here needs a thread.
Option Explicit On

Module Hearth
    Public Event Served(dish As String)
    Public Var logs = 4

    Sub Stoke()
        logs -= 1
        Say("A log goes on the fire; " & CStr(logs) & " left")
    End Sub

    Async Function Cook(ByVal dish As String, ByVal time As Integer) As Task(Of String)
        Say("The " & dish & " is on")
        Await Delay(time)
        If logs <= 0 Then
            Throw "The fire went out under the " & dish
        End If
        RaiseEvent Served(dish)
        Return dish
    End Function
End Module

Sub Say(ByVal text)
    UO.Print(Right("   " & CStr(Int(Now() / 100) / 10), 4) & " s  " & text)
End Sub

Sub Announce(ByVal dish As String)
    Say("The " & dish & " is ready")
End Sub

Async Function Main() As Task(Of String)
    AddHandler Hearth.Served, AddressOf Announce
    Var stoker = CreateTimer(400, AddressOf Hearth.Stoke)
    Var orders = List(), meal = ""
    Using stoker
        stoker.Start()
        orders.Add(Hearth.Cook("bread", 900))
        orders.Add(Hearth.Cook("fish", 500))
        orders.Add(Hearth.Cook("stew", 1800))
        For Each order In orders
            Try
                Var dish = Await order
                meal &= " " & dish
            Catch why
                Say(why)
            End Try
        Next
    End Using
    Return "On the table:" & meal
End Function
