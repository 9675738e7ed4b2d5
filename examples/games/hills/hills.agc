// Hills: run to the flag. Arrows or A and D move, Space jumps, and Escape quits.
// A gamepad works too. `tercet test examples/games/hills` plays it with no window.
#option_explicit

#constant TILE 16
#constant SCREEN_WIDTH 320
#constant SCREEN_HEIGHT 192
#constant RUN_SPEED 100
#constant JUMP_SPEED 270
#constant GRAVITY 720
#constant KEY_ESCAPE 27

TYPE Body
  sprite AS integer
  x AS float
  y AS float
  dx AS float
  dy AS float
  grounded AS integer
ENDTYPE

// # is ground, o a coin, s a slime, @ the start and F the flag.
GLOBAL level AS string[] = [
  "                                                                ",
  "                                                                ",
  "                                                                ",
  "                                                                ",
  "                                    ooo                         ",
  "                                   #####                        ",
  "            ooo                                                 ",
  "           #####               ##                 o             ",
  "                        o                        ###            ",
  "  @    o           o         s          s       #####   o    F  ",
  "######################  ####################  ##################",
  "######################  ####################  ##################"]

GLOBAL hero AS Body
GLOBAL slimes AS Body[]
GLOBAL coins AS integer[]
GLOBAL atlas, sky, flag, score, chime
GLOBAL startX, startY, collected, falls

Build()
Announce("HILLS", "Press Space")
Play()
Console("Reached the flag with " + Str(collected) + " coins, after " + Str(falls) + " falls")
Announce("You made it!", "Press Space to leave")
END

FUNCTION Build()
  SetErrorMode(2)
  SetWindowTitle("Hills")
  SetVirtualResolution(SCREEN_WIDTH, SCREEN_HEIGHT)
  SetWindowSize(3 * SCREEN_WIDTH, 3 * SCREEN_HEIGHT, 0)
  SetClearColor(175, 220, 250)
  SetDefaultMagFilter(0)
  UseNewDefaultFonts(1)
  atlas = LoadImage("atlas.png")
  chime = LoadSound("coin.wav")

  sky = LoadSprite("hills.png")
  SetImageWrapU(GetSpriteImageID(sky), 1)
  SetSpriteSize(sky, SCREEN_WIDTH, SCREEN_HEIGHT)
  SetSpriteDepth(sky, 100)
  FixSpriteToScreen(sky, 1)

  score = CreateText("")
  SetTextSize(score, 14)
  SetTextPosition(score, 4, 2)
  SetTextColor(score, 34, 32, 52, 255)
  FixTextToScreen(score, 1)

  LOCAL grass = LoadSubImage(atlas, "grass"), earth = LoadSubImage(atlas, "earth")
  FOR row = 0 TO level.length
    FOR column = 0 TO Len(level[row]) - 1
      LOCAL x = column * TILE, y = row * TILE
      SELECT Mid(level[row], column + 1, 1)
        CASE "#"
          IF Solid(x, y - 1) THEN Place(earth, x, y) ELSE Place(grass, x, y)
        CASE "o"
          coins.insert(Animated("coin", 2, x, y))
        CASE "s"
          LOCAL slime AS Body
          slime.sprite = Animated("slime", 2, x, y)
          slime.x = x : slime.y = y : slime.dx = -24
          SetSpriteShapeBox(slime.sprite, -6, 0, 6, 8, 0)
          slimes.insert(slime)
        CASE "F"
          flag = Place(LoadSubImage(atlas, "flag"), x, y)
        CASE "@"
          startX = x : startY = y
          hero.sprite = Animated("hero", 3, x, y)
          SetSpriteDepth(hero.sprite, 5)
      ENDSELECT
    NEXT
  NEXT
  Respawn()
ENDFUNCTION

FUNCTION Place(image, x, y)
  LOCAL sprite = CreateSprite(image)
  SetSpriteSize(sprite, TILE, TILE)
  SetSpritePosition(sprite, x, y)
ENDFUNCTION sprite

FUNCTION Animated(name$, frames, x, y)
  LOCAL sprite = Place(LoadSubImage(atlas, name$), x, y)
  SetSpriteAnimation(sprite, 8, 8, frames)
  PlaySprite(sprite, 4)
ENDFUNCTION sprite

// In an .agc file a function may wait, so a screen is just a function with a loop of its own.
FUNCTION Announce(title$, hint$)
  LOCAL banner = CreateText(title$ + Chr(10) + hint$)
  SetTextSize(banner, 24)
  SetTextAlignment(banner, 1)
  SetTextPosition(banner, SCREEN_WIDTH / 2, 30)
  SetTextColor(banner, 34, 32, 52, 255)
  FixTextToScreen(banner, 1)
  REPEAT
    NextFrame()
  UNTIL GetButtonPressed(1)
  DeleteText(banner)
  NextFrame()
ENDFUNCTION

FUNCTION NextFrame()
  Sync()
  IF GetRawKeyPressed(KEY_ESCAPE) THEN END
ENDFUNCTION

FUNCTION Play()
  REPEAT
    Steer()
    Move(hero)
    IF hero.y > SCREEN_HEIGHT THEN Fall()
    MoveSlimes()
    TakeCoins()
    Follow()
    SetTextString(score, "Coins " + Str(collected))
    NextFrame()
  UNTIL GetSpriteCollision(hero.sprite, flag)
  SetSpriteFrame(hero.sprite, 1)
ENDFUNCTION

FUNCTION Steer()
  LOCAL way# = Max(-1, Min(GetDirectionX() + GetJoystickX(), 1))
  hero.dx = way# * RUN_SPEED
  IF hero.grounded AND GetButtonPressed(1) THEN hero.dy = -JUMP_SPEED
  IF way# <> 0 THEN SetSpriteFlip(hero.sprite, way# < 0, 0)
  IF NOT hero.grounded
    SetSpriteFrame(hero.sprite, 2)
  ELSEIF way# = 0
    SetSpriteFrame(hero.sprite, 1)
  ELSEIF NOT GetSpritePlaying(hero.sprite)
    PlaySprite(hero.sprite, 10, 1, 2, 3)
  ENDIF
ENDFUNCTION

// Beyond its sides the level is a wall, and above and below it is empty.
FUNCTION Solid(x#, y#)
  LOCAL row = Floor(y# / TILE)
  IF x# < 0 OR x# >= Len(level[0]) * TILE THEN EXITFUNCTION 1
  IF row < 0 OR row > level.length THEN EXITFUNCTION 0
ENDFUNCTION Mid(level[row], Floor(x# / TILE) + 1, 1) = "#"

// A body is a little narrower than its sprite, so that it fits through a gap of one tile.
FUNCTION Blocked(x#, y#)
  LOCAL left# = x# + 3, right# = x# + TILE - 3, feet# = y# + TILE - 0.01
ENDFUNCTION Solid(left#, y#) OR Solid(right#, y#) OR Solid(left#, feet#) OR Solid(right#, feet#)

FUNCTION Move(body REF AS Body)
  LOCAL dt# = GetFrameTime()
  IF NOT Blocked(body.x + body.dx * dt#, body.y) THEN INC body.x, body.dx * dt#
  body.dy = Min(body.dy + GRAVITY * dt#, 300)
  INC body.y, body.dy * dt#
  body.grounded = 0
  IF Blocked(body.x, body.y)
    body.grounded = body.dy > 0
    IF body.grounded THEN body.y = Floor(body.y / TILE) * TILE ELSE body.y = Ceil(body.y / TILE) * TILE
    body.dy = 0
  ENDIF
  SetSpritePosition(body.sprite, Round(body.x), Round(body.y))
ENDFUNCTION

FUNCTION MoveSlimes()
  FOR i = slimes.length TO 0 STEP -1
    LOCAL ahead# = slimes[i].x + TILE / 2 + Sign(slimes[i].dx) * TILE / 2
    IF Solid(ahead#, slimes[i].y) OR NOT Solid(ahead#, slimes[i].y + TILE)
      slimes[i].dx = -slimes[i].dx
    ENDIF
    SetSpriteFlip(slimes[i].sprite, slimes[i].dx < 0, 0)
    Move(slimes[i])
    IF NOT GetSpriteCollision(hero.sprite, slimes[i].sprite) THEN CONTINUE
    IF hero.dy > 0
      hero.dy = -JUMP_SPEED / 2
      DeleteSprite(slimes[i].sprite)
      slimes.remove(i)
    ELSE
      Fall()
    ENDIF
  NEXT
ENDFUNCTION

FUNCTION TakeCoins()
  FOR i = coins.length TO 0 STEP -1
    IF GetSpriteCollision(hero.sprite, coins[i])
      PlaySound(chime, 60)
      DeleteSprite(coins[i])
      coins.remove(i)
      INC collected
    ENDIF
  NEXT
ENDFUNCTION

FUNCTION Follow()
  LOCAL farthest = Len(level[0]) * TILE - SCREEN_WIDTH
  SetViewOffset(Max(0, Min(Round(hero.x) - SCREEN_WIDTH / 2, farthest)), 0)
  // The hills slide at a quarter of the speed, which makes them look far away.
  SetSpriteUVOffset(sky, GetViewOffsetX() / 4 / SCREEN_WIDTH, 0)
ENDFUNCTION

FUNCTION Fall()
  INC falls
  Sleep(400)
  Respawn()
ENDFUNCTION

FUNCTION Respawn()
  hero.x = startX : hero.y = startY : hero.dy = 0
  SetSpritePosition(hero.sprite, startX, startY)
ENDFUNCTION
