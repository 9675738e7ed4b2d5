# A duel: six classes of spell behind one call, and a property that clamps.
Module G
    Public Var seed = 7
    Public Var sum = 0
End Module
Function Roll(ByVal n)
    G.seed = (G.seed * 75 + 74) Mod 65537
    Return G.seed Mod n
End Function
Sub Mix(ByVal v)
    G.sum = (G.sum * 31 + v) Mod 1000003
End Sub
Class Mage
    Private life As Integer
    Public Mana As Integer
    Public Property Health As Integer
        Get
            Return life
        End Get
        Set(ByVal value As Integer)
            life = value
            If life < 0 OrElse life > 100 Then
                life = 50
            End If
        End Set
    End Property
End Class
Class Bolt
    Public Casts As Integer
    Sub Cast(ByVal who)
        Casts += 1
        who.Health -= 9
    End Sub
End Class
Class Heal
    Public Casts As Integer
    Sub Cast(ByVal who)
        Casts += 1
        who.Health += 7
    End Sub
End Class
Class Drain
    Public Casts As Integer
    Sub Cast(ByVal who)
        Casts += 1
        who.Mana = who.Mana Mod 17
    End Sub
End Class
Class Focus
    Public Casts As Integer
    Sub Cast(ByVal who)
        Casts += 1
        who.Mana += 4
    End Sub
End Class
Class Swap
    Public Casts As Integer
    Sub Cast(ByVal who)
        Casts += 1
        who.Health = who.Mana + 20
    End Sub
End Class
Class Curse
    Public Casts As Integer
    Sub Cast(ByVal who)
        Casts += 1
        who.Health -= who.Mana Mod 5
    End Sub
End Class
Function Work()
    Var book = List(), mages = List()
    book.Add(New Bolt())
    book.Add(New Heal())
    book.Add(New Drain())
    book.Add(New Focus())
    book.Add(New Swap())
    book.Add(New Curse())
    For Var i = 0 To 9
        mages.Add(New Mage())
    Next
    For Var turn = 1 To 300000
        Var spell = book[Roll(6)]
        Var who = mages[Roll(10)]
        spell.Cast(who)
        Mix(who.Health + spell.Casts)
    Next
    Return G.sum
End Function
