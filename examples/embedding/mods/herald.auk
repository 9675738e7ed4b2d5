' Calls out the time.
GLOBAL frames = 0

FUNCTION update(dt)
    INC frames
    IF frames MOD 40 = 0 THEN Console(Str(frames) + " ticks have passed")
ENDFUNCTION
