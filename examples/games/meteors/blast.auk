' An explosion, which lasts as long as its animation.
#include "shared.auk"

GLOBAL me AS Sprite = GetEntity()
GLOBAL heat AS integer[]

FUNCTION start()
  FOR i = 0 TO 5
    heat.insert(CreateImageColor(255, 250 - 36 * i, 200 - 40 * i, 240 - 42 * i))
    AddSpriteAnimationFrame(me, heat[i])
  NEXT i
  me.angle = 45
  PlaySprite(me, 16, FALSE)
ENDFUNCTION

FUNCTION update(dt)
  radius = me.width / 2 + 90 * Timer()
  ring = MakeColor(255, 190, 90, 255 - 600 * Timer())
  DrawEllipse(CentreX(me), CentreY(me), radius, radius, ring, ring, 0)
ENDFUNCTION

FUNCTION onAnimationEvent(event$)
  IF event$ <> "finished" THEN EXITFUNCTION
  DeleteSprite(me)
  FOR i = 0 TO heat.length
    DeleteImage(heat[i])
  NEXT i
ENDFUNCTION
