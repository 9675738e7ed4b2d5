' A power cell, which gives the ship a shield. It is a trigger, so shots and rocks ignore it.
#include "shared.auk"

GLOBAL me AS Sprite = GetEntity()

FUNCTION start()
  SetSpriteColor(me, 90, 255, 200, 255)
  me.angle = 45
ENDFUNCTION

FUNCTION update(dt)
  me.y = me.y + 90 * dt
  radius = 15 + 3 * Sin(Timer() * 400)
  glow = MakeColor(90, 255, 200, 70)
  DrawEllipse(CentreX(me), CentreY(me), radius, radius, glow, glow, 1)
  IF me.y > SCREEN_H + 20 THEN DeleteSprite(me)
ENDFUNCTION

FUNCTION onTriggerEnter(other)
  IF other.name = "ship"
    SendMessage(0, "charged")
    DeleteSprite(me)
  ENDIF
ENDFUNCTION
