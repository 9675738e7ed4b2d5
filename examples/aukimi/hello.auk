' Functions, records and a handle, in a few lines.

TYPE Hero
  name AS string
  hp AS integer
ENDTYPE

FUNCTION Describe$(who AS Hero, mark = ".")
ENDFUNCTION who.name + " has " + who.hp + " hit points" + mark

FUNCTION Hurt(who REF AS Hero, damage...)
  FOR i = 0 TO damage.length
    DEC who.hp, damage[i]
  NEXT i
ENDFUNCTION

mira AS Hero
mira.name = "Mira"
mira.hp = 30
Console(Describe$(mira))

Hurt(mira, 4, 7)
Console(Describe$(mira, "!"))

health AS HANDLE = @mira.hp
SetRef(health, GetRef(health) * 1.5)
Console(Describe$(mira))
