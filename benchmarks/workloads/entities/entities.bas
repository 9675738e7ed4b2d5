' Objects in a list that move, bounce, take damage and come back, frame after frame.

Class Entity
    Public x As Double
    Public y As Double
    Public dx As Double
    Public dy As Double
    Public health As Integer
    Public deaths As Integer

    Public Sub New(id)
        x = id * 37 Mod 100
        y = id * 61 Mod 100
        dx = id Mod 17 - 8.5
        dy = id Mod 13 - 6.5
        health = 100
    End Sub

    Public Sub Move(dt)
        x += dx * dt
        y += dy * dt
        If x < 0 Or x > 100 Then
            dx = -dx
        End If
        If y < 0 Or y > 100 Then
            dy = -dy
        End If
    End Sub

    Public Function IsNear(other, reach)
        Return Abs(x - other.x) < reach And Abs(y - other.y) < reach
    End Function

    Public Sub Hurt(damage)
        health -= damage
        If health <= 0 Then
            health = 100
            deaths += 1
        End If
    End Sub
End Class

Function Run(size)
    Var boss = New Entity(1000)
    Var crowd = List()
    For Var id = 1 To 200
        crowd.Add(New Entity(id))
    Next
    For Var frame = 1 To size
        boss.Move(0.25)
        For Each member In crowd
            member.Move(0.125)
            If member.IsNear(boss, 20) Then
                member.Hurt(7)
            End If
        Next
    Next
    Var total = 0
    For Each member In crowd
        total += member.deaths * 100 + member.health + member.x + member.y
    Next
    Return total
End Function
