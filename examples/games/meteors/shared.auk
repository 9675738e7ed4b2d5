' What all the scripts of Meteors include.
#constant SCREEN_W 640
#constant SCREEN_H 400

#constant KEY_ENTER 13
#constant KEY_ESCAPE 27
#constant KEY_SPACE 32

' Make an entity about a point, and give it the script of its name.
FUNCTION Spawn(name$, x, y, w, h, trigger = FALSE)
  LOCAL made = CreateEntity(name$, 0, trigger)
  SetSpriteSize(made, w, h)
  SetSpritePosition(made, x - w / 2, y - h / 2)
  AttachScript(made, name$ + ".auk")
ENDFUNCTION made

FUNCTION CentreX(sprite)
ENDFUNCTION SpriteX(sprite) + SpriteWidth(sprite) / 2

FUNCTION CentreY(sprite)
ENDFUNCTION SpriteY(sprite) + SpriteHeight(sprite) / 2

FUNCTION Explode(sprite)
  Spawn("blast", CentreX(sprite), CentreY(sprite), SpriteWidth(sprite), SpriteWidth(sprite), TRUE)
  DeleteSprite(sprite)
ENDFUNCTION
