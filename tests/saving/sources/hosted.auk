TYPE Dot
  x AS integer
  tags AS string[1]
ENDTYPE
GLOBAL dots AS Dot[2]
GLOBAL frames = 0
GLOBAL NewList queue() AS Dot
GLOBAL NewMap ages()
GLOBAL none AS HANDLE

FUNCTION Spin(n REF AS integer)
  FOR i = 1 TO 20 : INC n : NEXT
ENDFUNCTION
FUNCTION Count()
  Console(frames)
ENDFUNCTION 1
FUNCTION OnHit(n)
  Console(n)
ENDFUNCTION
FUNCTION Later(who, all)
  Console(who.name)
ENDFUNCTION
TASK Walk(far)
  AddElement(queue()) : AddElement(queue()) : PushListPosition(queue())
  ages("a") = far : ages("b") = 2
  DeleteMapElement(ages(), "b")
  Sleep(200)
  Spin(dots[1].x)
  plain = [1, 2]
  Spin(plain[0])
  Console(Approval("T-1"))
  PopListPosition(queue())
  Console(Str(dots[1].x + plain[0] + ListIndex(queue()) + ages("a")) + " " + Str(Random(1, 1000)))
ENDTASK
FUNCTION start()
  SetSyncRate(30, 0)
  Keep("Count")
  StartTask(Walk, 3)
ENDFUNCTION
FUNCTION fixedUpdate(dt)
  Spin(dots[0].x)
ENDFUNCTION
FUNCTION update(dt)
  INC frames
  IF frames = 25 THEN END
ENDFUNCTION
FUNCTION lateUpdate(dt)
  Spin(dots[2].x)
ENDFUNCTION
