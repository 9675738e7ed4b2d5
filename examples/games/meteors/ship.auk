' The player's ship.
#include "shared.auk"

GLOBAL me AS Sprite = GetEntity()
GLOBAL autopilot = FALSE
GLOBAL reloading = 0
GLOBAL shielded = 0

FUNCTION start()
  ' The sprite is only what can be hit. `DrawShip` gives it its looks.
  me.visible = FALSE
ENDFUNCTION

FUNCTION update(dt)
  across = GetDirectionX()
  rock = FindEntity("rock")
  IF autopilot AND rock THEN across = Max(-1, Min((CentreX(rock) - CentreX(me)) / 20, 1))
  me.x = Max(10, Min(me.x + across * 320 * dt, SCREEN_W - 30))
  me.y = Max(40, Min(me.y + GetDirectionY() * 260 * dt, SCREEN_H - 44))
  DEC reloading, dt
  DEC shielded, dt
  IF reloading <= 0 AND (autopilot OR GetRawKeyState(KEY_SPACE))
    reloading = 0.22
    Spawn("shot", CentreX(me), me.y - 8, 4, 14)
  ENDIF
  DrawShip(CentreX(me), CentreY(me))
ENDFUNCTION

FUNCTION DrawShip(x, y)
  steel = MakeColor(90, 120, 200)
  white = MakeColor(235, 240, 255)
  flame = Random(6, 11)
  DrawEllipse(x, y + 10 + flame, 4, flame, MakeColor(255, 230, 120), MakeColor(255, 80, 30, 40), 1)
  DrawEllipse(x, y + 7, 19, 5, white, steel, 1)
  DrawEllipse(x, y - 1, 7, 16, white, steel, 1)
  DrawEllipse(x, y - 5, 3, 5, MakeColor(40, 220, 255), MakeColor(20, 60, 140), 1)
  IF shielded > 0
    glow = MakeColor(90, 255, 200, 255 * shielded)
    DrawEllipse(x, y, 28, 28, glow, glow, 0)
  ENDIF
ENDFUNCTION

FUNCTION onCollisionEnter(other)
  IF other.name = "rock" AND shielded <= 0
    shielded = 1
    SendMessage(0, "hit")
  ENDIF
ENDFUNCTION

FUNCTION onMessage(message$, data)
  IF message$ = "autopilot" THEN autopilot = data
  IF message$ = "explode" THEN Explode(me)
ENDFUNCTION
