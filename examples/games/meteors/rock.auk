' A meteor. A large one breaks in two when it is shot.
#include "shared.auk"

GLOBAL me AS Sprite = GetEntity()
GLOBAL drift = Random(0, 60) - 30
GLOBAL fall = Random(60, 130)
GLOBAL spin = Random(0, 180) - 90

FUNCTION start()
  shade = Random(0, 50)
  SetSpriteColor(me, 170 + shade, 110 + shade, 90 + shade, 255)
ENDFUNCTION

FUNCTION update(dt)
  SpritePosition(me, me.x + drift * dt, me.y + fall * dt)
  me.angle = me.angle + spin * dt
  IF me.y > SCREEN_H + 20 THEN DeleteSprite(me)
ENDFUNCTION

FUNCTION onCollisionEnter(other)
  IF other.name = "rock" THEN EXITFUNCTION
  IF other.name = "shot"
    SendMessage(0, "score", 70 - Round(me.width))
    IF me.width > 36
      FOR side = -1 TO 1 STEP 2
        half = Spawn("rock", CentreX(me) + side * 14, CentreY(me), me.width / 2, me.width / 2)
        SendMessage(half, "push", side * 70)
      NEXT side
    ENDIF
  ENDIF
  Explode(me)
ENDFUNCTION

FUNCTION onMessage(message$, data)
  IF message$ = "push" THEN drift = data
ENDFUNCTION
