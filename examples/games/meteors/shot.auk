' A shot from the ship.
GLOBAL me AS Sprite = GetEntity()

FUNCTION start()
  SetSpriteColor(me, 120, 240, 255, 255)
ENDFUNCTION

FUNCTION update(dt)
  me.y = me.y - 480 * dt
  IF me.y < -me.height THEN DeleteSprite(me)
ENDFUNCTION

FUNCTION onCollisionEnter(other)
  IF other.name = "rock" THEN DeleteSprite(me)
ENDFUNCTION
