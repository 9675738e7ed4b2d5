' A crossing with no frame loop of its own: the engine calls `update`, and tasks wait.
OPTION EXPLICIT

GLOBAL green = FALSE
GLOBAL waiting AS integer
GLOBAL passed AS integer
GLOBAL queueSeconds# = 0

FUNCTION Announce(text AS string)
  Console(Right(Spaces(4) + Str(Timer(), 1), 4) + " s  " + text)
ENDFUNCTION

TASK Lights(cycles)
  FOR cycle = 1 TO cycles
    Sleep(3000)
    green = TRUE
    Announce("green " + cycle + ", with " + waiting + " waiting")
    Sleep(2000)
    green = FALSE
    Announce("red")
  NEXT cycle
  Announce(passed + " cars passed, after " + Str(queueSeconds# / passed, 1) + " s each in the queue")
  END
ENDTASK

TASK Arrivals()
  DO
    Sleep(Random(400, 1400))
    INC waiting
  LOOP
ENDTASK

TASK Departures()
  DO
    IF green AND waiting > 0
      DEC waiting
      INC passed
      Sleep(300)
    ELSE
      YieldTask()
    ENDIF
  LOOP
ENDTASK

FUNCTION start()
  SetRandomSeed(7)
  StartTask(Lights, 3)
  StartTask(Arrivals)
  StartTask(Departures)
ENDFUNCTION

FUNCTION update(dt#)
  INC queueSeconds#, waiting * dt#
ENDFUNCTION
