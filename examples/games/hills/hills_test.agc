// Plays Hills with no window: `tercet test examples/games/hills`.
#insert "hills.agc"

FUNCTION Begin()
  TapKey("space")
  RunFrames(5)
ENDFUNCTION

FUNCTION TestTheTitleWaitsForSpace()
  PressKey("right")
  RunFrames(30)
  AssertEqual(startX, hero.x)
ENDFUNCTION

FUNCTION TestAJumpComesDownWhereItBegan()
  Begin()
  TapKey("space")
  RunFrames(20)
  Assert(hero.y < startY - 2 * TILE)
  RunFrames(30)
  AssertEqual(startY, hero.y)
ENDFUNCTION

FUNCTION TestTheViewFollowsAndTheHeroFacesHisWay()
  Begin()
  PressKey("D")
  RunFrames(120)
  AssertNear(startX + 2 * RUN_SPEED, hero.x, 0.001)
  AssertEqual(SCREEN_WIDTH / 2, WorldToScreenX(GetSpriteX(hero.sprite)))
  AssertEqual("Coins 1", GetTextString(score))
  ReleaseKey("D")
  TiltGamepad(1, 0, -1)
  RunFrames(1)
  Assert(GetSpriteFlippedH(hero.sprite))
ENDFUNCTION

FUNCTION TestAPitSendsTheHeroBack()
  Begin()
  PressKey("right")
  WHILE falls = 0 : RunFrames(1) : ENDWHILE
  ReleaseKey("right")
  RunFrames(30)
  AssertEqual(startX, hero.x)
ENDFUNCTION

FUNCTION TestTheFlagCanBeReached()
  Begin()
  PressKey("right")
  REPEAT
    LOCAL ahead# = hero.x + TILE
    LOCAL danger = Solid(ahead#, hero.y) OR NOT Solid(ahead# - 4, hero.y + TILE)
    FOR i = 0 TO slimes.length
      IF slimes[i].x > hero.x AND slimes[i].x < ahead# + TILE THEN danger = 1
    NEXT
    IF danger THEN TapKey("space")
    RunFrames(1)
    AssertEqual(0, falls)
  UNTIL GetSpriteCollision(hero.sprite, flag)
ENDFUNCTION
