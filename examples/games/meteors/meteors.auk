' Meteors: a game of entities, each with a script of its own. This one keeps the score.
' It plays itself until you press Enter.
OPTION EXPLICIT
#include "shared.auk"

GLOBAL stars AS integer[]
GLOBAL status
GLOBAL banner
GLOBAL score = 0
GLOBAL shields = 0
GLOBAL demo = TRUE
GLOBAL elapsed = 0
GLOBAL untilRock = 0

FUNCTION start()
  SetWindowTitle("Meteors")
  SetVirtualResolution(SCREEN_W, SCREEN_H)
  SetClearColor(8, 10, 28)
  NewGame(TRUE)
  status = Label(8, 20)
  banner = Label(150, 24)
  Console("The arrows fly, Space fires, and Escape quits.")
ENDFUNCTION

FUNCTION update(dt)
  IF GetRawKeyPressed(KEY_ESCAPE) THEN END
  IF GetRawKeyPressed(KEY_ENTER) AND (demo OR shields = 0) THEN NewGame(FALSE)
  MoveStars(dt)
  INC elapsed, dt
  DEC untilRock, dt
  IF untilRock <= 0
    untilRock = Max(0.8 - elapsed / 100, 0.2)
    IF Random(1, 9) = 1
      Spawn("cell", Random(30, SCREEN_W - 30), -20, 14, 14, TRUE)
    ELSE
      LOCAL size = Random(26, 56)
      Spawn("rock", Random(30, SCREEN_W - 30), -40, size, size)
    ENDIF
  ENDIF
  SetTextString(status, "SCORE " + Str(score) + "    SHIELDS " + Str(shields))
  SetTextVisible(banner, demo OR shields = 0)
  IF demo
    SetTextString(banner, "PRESS ENTER TO PLAY")
  ELSE
    SetTextString(banner, "GAME OVER" + Chr(10) + "PRESS ENTER TO PLAY AGAIN")
  ENDIF
ENDFUNCTION

FUNCTION onMessage(message$, data, sender)
  IF shields = 0 THEN EXITFUNCTION
  SELECT message$
    CASE "score"
      INC score, data
    ENDCASE
    CASE "charged"
      shields = Min(shields + 1, 5)
    ENDCASE
    CASE "hit"
      DEC shields
      Console("Hit at " + Str(score) + " points")
      IF shields = 0
        Console("Game over with " + Str(score) + " points")
        IF demo THEN NewGame(TRUE) ELSE SendMessage(sender, "explode")
      ENDIF
    ENDCASE
  ENDSELECT
ENDFUNCTION

FUNCTION NewGame(asDemo)
  demo = asDemo
  score = 0
  shields = 3
  elapsed = 0
  DeleteAllSprites()
  DeleteAllImages()
  stars.length = -1
  LOCAL i
  FOR i = 0 TO 59
    LOCAL star = CreateSprite(0)
    SetSpriteSize(star, 2, 2 + i MOD 3)
    SetSpritePosition(star, Random(0, SCREEN_W), Random(0, SCREEN_H))
    SetSpriteColor(star, 170, 190, 255, 70 + 60 * (i MOD 3))
    SetSpriteDepth(star, 50)
    stars.insert(star)
  NEXT i
  SendMessage(Spawn("ship", SCREEN_W / 2, SCREEN_H - 50, 20, 26), "autopilot", demo)
ENDFUNCTION

FUNCTION MoveStars(dt)
  LOCAL i
  FOR i = 0 TO stars.length
    SetSpriteY(stars[i], FMod(GetSpriteY(stars[i]) + 25 * (1 + i MOD 3) * dt, SCREEN_H))
  NEXT i
ENDFUNCTION

FUNCTION Label(y, size)
  LOCAL made = CreateText("")
  SetTextAlignment(made, 1)
  SetTextPosition(made, SCREEN_W / 2, y)
  SetTextSize(made, size)
ENDFUNCTION made
