# Profiles go to JSON and back, and are edited in between.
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
Function Work()
    For Var n = 1 To 2500
        Var profile = Dictionary(), route = List()
        For Var i = 0 To 5
            route.Add(Roll(5000))
        Next
        profile["name"] = "miner" & CStr(Roll(50))
        profile["route"] = route
        profile["weight"] = Roll(400)
        Var text = JsonStringify(profile)
        Var back = JsonParse(text)
        Var stops = back["route"]
        Mix(Len(text) + Len(back["name"]) + CInt(stops[3]) + CInt(back["weight"]))
    Next
    Return G.sum
End Function
