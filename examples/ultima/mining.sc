; Digs the veins around one spot until they are empty, and unloads into a chest when the pack
; gets heavy. It goes on until the last pickaxe breaks.
;
;   tercet run mining.sc --world mining.toml --for 3600
;   tercet test mining.sc

var PICKAXE = '0x0E86'
var ORE = '0x19B9'

sub Main()
  UO.Exec('exec Report')
  while not UO.Dead()
    for var dx = -2 to 2
      for var dy = -2 to 2
        if not DigOut(UO.GetX() + dx, UO.GetY() + dy) then
          Unload()
          UO.Print('Out of pickaxes, with ' + str(Stored()) + ' ore in the chest')
          UO.Exec('terminate Report')
          return
        endif
      next
    next
  wend
end sub

; Works one tile until it gives no more. Returns 0 if there is nothing left to dig with.
sub DigOut(x, y)
  repeat
    if UO.Count(PICKAXE) == 0 then
      return 0
    endif
    if UO.Weight > UO.Str * 3 then
      Unload()
    endif
    UO.DeleteJournal()
    UO.WaitTargetTile('1339', str(x), str(y), str(UO.GetZ()))
    UO.UseType(PICKAXE)
  until not Answered('You dig|You loosen|worn out|no metal|cannot mine') or UO.InJournal('no metal|cannot mine')
  return 1
end sub

; Waits up to five seconds for one of the texts to show in the journal.
sub Answered(texts)
  var deadline = UO.Timer() + 50
  while UO.Timer() < deadline
    if UO.InJournal(texts) then
      return 1
    endif
    wait(200)
  wend
  return 0
end sub

sub Unload()
  while UO.FindType(ORE, -1, 'backpack')
    UO.MoveItem('finditem', 'all', 'chest')
    UO.Ignore('finditem')
    wait(600)
  wend
  UO.IgnoreReset()
end sub

sub Stored()
  return UO.Count(ORE, -1, 'chest')
end sub

sub Report()
  while 1
    wait(600000)
    UO.Print(str(UO.Timer() / 600) + ' min: ' + str(Stored()) + ' ore in the chest')
  wend
end sub

; Tests

sub TestAVeinIsDugUntilItIsEmpty()
  Assert(DigOut(1001, 1000))
  AssertEqual(8, UO.Count(ORE) + Stored())
  Assert(UO.InJournal('no metal'))
end sub

sub TestGrassIsTriedOnlyOnce()
  DigOut(998, 1002)
  AssertEqual(1, UO.World.Calls('UseType'))
end sub

sub TestAHeavyPackIsUnloadedFirst()
  UO.World.Add('ore', 30)
  DigOut(998, 1002)
  AssertEqual(30, Stored())
  AssertEqual(0, UO.Count(ORE))
end sub

sub TestItStopsWithNoPickaxe()
  UO.World.Remove('pickaxe')
  Main()
  Assert(UO.InJournal('Out of pickaxes'))
end sub

sub TestItIsNeverOverloaded()
  UO.Exec('exec Main')
  for var second = 1 to 600
    wait(1000)
    Assert(UO.Weight <= UO.Str * 3 + 12, 'It carries too much')
  next
  Assert(Stored() > 100)
end sub
