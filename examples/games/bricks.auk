' Bricks: a game that owns its frame loop. It plays itself until you press Space.
OPTION EXPLICIT

#constant SCREEN_W 640
#constant SCREEN_H 400
#constant WALL 8
#constant CEILING 36
#constant COLUMNS 12
#constant ROWS 6

#constant KEY_ESCAPE 27
#constant KEY_SPACE 32

TYPE Spark
  sprite AS integer
  dx AS float
  dy AS float
  life AS float
ENDTYPE

GLOBAL bricks AS integer[]
GLOBAL sparks AS Spark[]
GLOBAL hues AS integer[] = [0xFF5D73, 0xFF9F43, 0xFFD93D, 0x6BCB77, 0x4DC9E6, 0x9B7BFF]
GLOBAL bat AS Sprite
GLOBAL ball AS Sprite
GLOBAL ballDx = 0
GLOBAL ballDy = 0
GLOBAL score = 0
GLOBAL best = 0
GLOBAL lives = 0
GLOBAL level = 0
GLOBAL demo = TRUE
GLOBAL served = FALSE
GLOBAL lastPointer = 0
GLOBAL status
GLOBAL banner

SetWindowTitle("Bricks")
SetVirtualResolution(SCREEN_W, SCREEN_H)
SetClearColor(16, 18, 36)
BuildCourt()
LoadBest()
NewGame(TRUE)
Console("Arrows or the pointer move the bat. Space serves, and Escape quits.")

DO
  IF GetRawKeyPressed(KEY_ESCAPE) THEN EXIT
  ' After a long frame the ball must not jump through a brick.
  Play(Min(GetFrameTime(), 0.03))
  Sync()
LOOP
SaveBest()

' ---------------------------------------------------------------- Setting up

FUNCTION Block(x, y, w, h, rgb)
  LOCAL made = CreateSprite(0)
  SetSpriteSize(made, w, h)
  SetSpritePosition(made, x, y)
  SetSpriteColor(made, rgb DIV 65536, rgb DIV 256 MOD 256, rgb MOD 256, 255)
ENDFUNCTION made

FUNCTION Label(y, size)
  LOCAL made = CreateText("")
  SetTextAlignment(made, 1)
  SetTextPosition(made, SCREEN_W / 2, y)
  SetTextSize(made, size)
ENDFUNCTION made

FUNCTION BuildCourt()
  Block(0, 0, SCREEN_W, CEILING, 0x2A2F55)
  Block(0, 0, WALL, SCREEN_H, 0x2A2F55)
  Block(SCREEN_W - WALL, 0, WALL, SCREEN_H, 0x2A2F55)
  bat = Block(SCREEN_W / 2 - 44, SCREEN_H - 28, 88, 10, 0xE8ECFF)
  ball = Block(0, 0, 10, 10, 0xFFFFFF)
  status = Label(8, 20)
  banner = Label(260, 24)
ENDFUNCTION

FUNCTION NewGame(asDemo)
  demo = asDemo
  score = 0
  lives = 3
  level = 0
  NextLevel()
ENDFUNCTION

FUNCTION NextLevel()
  LOCAL i
  FOR i = 0 TO bricks.length
    DeleteSprite(bricks[i])
  NEXT i
  bricks.length = -1
  FOR i = 0 TO ROWS * COLUMNS - 1
    LOCAL row = i DIV COLUMNS
    bricks.insert(Block(22 + (i MOD COLUMNS) * 50, 68 + row * 20, 46, 16, hues[row]))
  NEXT i
  INC level
  served = FALSE
ENDFUNCTION

FUNCTION LoadBest()
  IF NOT GetFileExists("best.dat") THEN EXITFUNCTION
  LOCAL file = OpenToRead("best.dat")
  best = ReadInteger(file)
  CloseFile(file)
ENDFUNCTION

FUNCTION SaveBest()
  IF demo OR score <= best THEN EXITFUNCTION
  best = score
  LOCAL file = OpenToWrite("best.dat")
  WriteInteger(file, best)
  CloseFile(file)
ENDFUNCTION

' ---------------------------------------------------------------- One frame

FUNCTION Play(dt)
  LOCAL go = GetRawKeyPressed(KEY_SPACE) OR GetPointerPressed()
  IF go AND (demo OR lives = 0)
    NewGame(FALSE)
  ELSEIF NOT served AND lives > 0 AND (go OR demo)
    served = TRUE
    RestBall()
    Aim(Random(0, 60) - 30)
  ENDIF
  MoveBat(dt)
  IF served
    MoveBall(dt)
  ELSE
    RestBall()
  ENDIF
  MoveSparks(dt)
  ShowStatus()
ENDFUNCTION

FUNCTION MoveBat(dt)
  IF demo
    bat.x = ball.x - bat.width / 2 + 5 + 30 * Sin(Timer() * 70)
  ELSEIF GetPointerX() <> lastPointer
    bat.x = GetPointerX() - bat.width / 2
  ELSE
    bat.x = bat.x + GetDirectionX() * 480 * dt
  ENDIF
  lastPointer = GetPointerX()
  bat.x = Max(WALL, Min(bat.x, SCREEN_W - WALL - bat.width))
ENDFUNCTION

FUNCTION RestBall()
  SetSpritePosition(ball, bat.x + (bat.width - ball.width) / 2, bat.y - ball.height)
ENDFUNCTION

' Send the ball upward, so many degrees from straight up.
FUNCTION Aim(degrees)
  LOCAL speed = Min(260 + 40 * level, 480)
  ballDx = speed * Sin(degrees)
  ballDy = -speed * Cos(degrees)
ENDFUNCTION

FUNCTION MoveBall(dt)
  ' Moving along one axis at a time tells which side of a brick was hit.
  ball.x = ball.x + ballDx * dt
  IF BreakBrick() OR ball.x < WALL OR ball.x + ball.width > SCREEN_W - WALL
    ball.x = ball.x - ballDx * dt
    ballDx = -ballDx
  ENDIF
  ball.y = ball.y + ballDy * dt
  IF BreakBrick() OR ball.y < CEILING
    ball.y = ball.y - ballDy * dt
    ballDy = -ballDy
  ENDIF
  IF ballDy > 0 AND GetSpriteCollision(ball, bat)
    Aim(120 * ((ball.x + ball.width / 2 - bat.x) / bat.width - 0.5))
  ENDIF
  IF bricks.length < 0
    Console("Level " + Str(level) + " cleared with " + Str(score) + " points")
    NextLevel()
  ELSEIF ball.y > SCREEN_H
    LoseBall()
  ENDIF
ENDFUNCTION

FUNCTION BreakBrick()
  IF ball.y > 68 + ROWS * 20 THEN EXITFUNCTION FALSE
  LOCAL i
  FOR i = 0 TO bricks.length
    IF GetSpriteCollision(ball, bricks[i])
      LOCAL row = (GetSpriteY(bricks[i]) - 68) DIV 20
      INC score, 10 * (ROWS - row)
      Burst(GetSpriteX(bricks[i]) + 23, GetSpriteY(bricks[i]) + 8, hues[row])
      DeleteSprite(bricks[i])
      bricks.remove(i)
      EXITFUNCTION TRUE
    ENDIF
  NEXT i
ENDFUNCTION FALSE

FUNCTION LoseBall()
  served = FALSE
  IF NOT demo THEN DEC lives
  IF lives = 0 THEN Console("Game over with " + Str(score) + " points")
  SaveBest()
ENDFUNCTION

FUNCTION Burst(x, y, rgb)
  LOCAL spark AS Spark
  LOCAL i
  FOR i = 1 TO 12
    spark.sprite = Block(x, y, 5, 5, rgb)
    spark.dx = Random(0, 240) - 120
    spark.dy = Random(0, 160) - 90
    spark.life = 1
    sparks.insert(spark)
  NEXT i
ENDFUNCTION

FUNCTION MoveSparks(dt)
  LOCAL i
  FOR i = sparks.length TO 0 STEP -1
    LOCAL s = sparks[i].sprite
    INC sparks[i].dy, 300 * dt
    DEC sparks[i].life, 1.2 * dt
    SpritePosition(s, SpriteX(s) + sparks[i].dx * dt, SpriteY(s) + sparks[i].dy * dt)
    SetSpriteColorAlpha(s, 255 * sparks[i].life)
    IF sparks[i].life <= 0
      DeleteSprite(s)
      sparks.remove(i)
    ENDIF
  NEXT i
ENDFUNCTION

FUNCTION ShowStatus()
  LOCAL line$ = "SCORE " + Str(score) + "    BEST " + Str(best)
  SetTextString(status, line$ + "    LEVEL " + Str(level) + "    BALLS " + Str(lives))
  SetTextVisible(banner, demo OR NOT served)
  IF demo
    SetTextString(banner, "PRESS SPACE TO PLAY")
  ELSEIF lives = 0
    SetTextString(banner, "GAME OVER" + Chr(10) + "PRESS SPACE TO PLAY AGAIN")
  ELSE
    SetTextString(banner, "PRESS SPACE TO SERVE")
  ENDIF
ENDFUNCTION
