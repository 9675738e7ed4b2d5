' A level generator for a dungeon game. It digs rooms and corridors, floods some of the floor,
' proves that every room can be reached, and finds the cheapest way from the entrance to the
' stairs. Change SEED for another level.
OPTION EXPLICIT

#constant SEED 11
#constant WIDTH 64
#constant HEIGHT 22
#constant ATTEMPTS 120
#constant POOLS 7

#constant ROCK 0
#constant GROUND 1
#constant CORRIDOR 2
#constant WATER 3

#constant UNREACHED -1

TYPE Point
  x AS integer
  y AS integer
ENDTYPE

TYPE Room
  corner AS Point
  size AS Point
ENDTYPE

' What the search has yet to look at. The cheapest comes first.
TYPE Lead
  cost AS integer
  at AS Point
ENDTYPE

DIM tiles[WIDTH - 1, HEIGHT - 1] AS uint8
DIM costs[WIDTH - 1, HEIGHT - 1] AS integer
DIM cameFrom[WIDTH - 1, HEIGHT - 1] AS Point
GLOBAL rooms AS Room[]
GLOBAL NewMap marks() AS string

GLOBAL stepX AS integer[] = [1, -1, 0, 0]
GLOBAL stepY AS integer[] = [0, 0, 1, -1]

' ---------------------------------------------------------------- Geometry

FUNCTION MakePoint(x, y) AS Point
  LOCAL made AS Point
  made.x = x
  made.y = y
ENDFUNCTION made

FUNCTION Centre(room AS Room) AS Point
ENDFUNCTION MakePoint(room.corner.x + room.size.x / 2, room.corner.y + room.size.y / 2)

FUNCTION Distance(a AS Point, b AS Point)
ENDFUNCTION Abs(a.x - b.x) + Abs(a.y - b.y)

FUNCTION Overlaps(a AS Room, b AS Room, gap = 1)
  IF a.corner.x + a.size.x + gap <= b.corner.x THEN EXITFUNCTION FALSE
  IF b.corner.x + b.size.x + gap <= a.corner.x THEN EXITFUNCTION FALSE
  IF a.corner.y + a.size.y + gap <= b.corner.y THEN EXITFUNCTION FALSE
  IF b.corner.y + b.size.y + gap <= a.corner.y THEN EXITFUNCTION FALSE
ENDFUNCTION TRUE

' ---------------------------------------------------------------- Digging

FUNCTION RandomRoom() AS Room
  LOCAL room AS Room
  room.size = MakePoint(Random(5, 12), Random(3, 5))
  room.corner.x = Random(1, WIDTH - room.size.x - 1)
  room.corner.y = Random(1, HEIGHT - room.size.y - 1)
ENDFUNCTION room

FUNCTION Fits(room AS Room)
  FOR i = 0 TO rooms.length
    IF Overlaps(room, rooms[i], 3) THEN EXITFUNCTION FALSE
  NEXT i
ENDFUNCTION TRUE

FUNCTION DigRooms()
  LOCAL room AS Room, tried = 0
  REPEAT
    INC tried
    room = RandomRoom()
    IF NOT Fits(room) THEN CONTINUE
    rooms.insert(room)
    FOR x = room.corner.x TO room.corner.x + room.size.x - 1
      FOR y = room.corner.y TO room.corner.y + room.size.y - 1
        tiles[x, y] = GROUND
      NEXT y
    NEXT x
  UNTIL tried = ATTEMPTS
ENDFUNCTION

' Moves one coordinate of `at` to `goal`, digging on the way.
FUNCTION DigAlong(at REF AS Point, coordinate REF AS integer, goal)
  WHILE coordinate <> goal
    INC coordinate, Sign(goal - coordinate)
    IF tiles[at.x, at.y] = ROCK THEN tiles[at.x, at.y] = CORRIDOR
  ENDWHILE
ENDFUNCTION

FUNCTION DigCorridor(at AS Point, goal AS Point)
  IF Random(0, 1) THEN DigAlong(at, at.y, goal.y)
  DigAlong(at, at.x, goal.x)
  DigAlong(at, at.y, goal.y)
ENDFUNCTION

' Joins each room to the nearest of those before it, so that all hang together.
FUNCTION JoinRooms()
  LOCAL here AS Point, nearest AS Point, other AS Point
  FOR i = 1 TO rooms.length
    here = Centre(rooms[i])
    nearest = Centre(rooms[0])
    FOR j = 1 TO i - 1
      other = Centre(rooms[j])
      IF Distance(here, other) < Distance(here, nearest) THEN nearest = other
    NEXT j
    DigCorridor(here, nearest)
  NEXT i
ENDFUNCTION

FUNCTION Flood(x, y, depth)
  IF depth = 0 OR tiles[x, y] <> GROUND THEN EXITFUNCTION
  tiles[x, y] = WATER
  FOR side = 0 TO 3
    Flood(x + stepX[side], y + stepY[side], depth - 1)
  NEXT side
ENDFUNCTION

' ---------------------------------------------------------------- A binary heap of leads

FUNCTION Push(heap REF AS Lead[], cost, at AS Point)
  LOCAL lead AS Lead, child, parent AS integer
  lead.cost = cost
  lead.at = at
  heap.insert(lead)
  child = heap.length
  WHILE child > 0
    parent = (child - 1) / 2
    IF heap[parent].cost <= cost THEN EXIT
    heap.swap(parent, child)
    child = parent
  ENDWHILE
ENDFUNCTION

FUNCTION Pop(heap REF AS Lead[]) AS Lead
  LOCAL best AS Lead = heap[0], parent = 0, child = 1
  heap.swap(0, heap.length)
  heap.remove()
  WHILE child <= heap.length
    IF child < heap.length AND heap[child + 1].cost < heap[child].cost THEN INC child
    IF heap[parent].cost <= heap[child].cost THEN EXIT
    heap.swap(parent, child)
    parent = child
    child = 2 * parent + 1
  ENDWHILE
ENDFUNCTION best

' ---------------------------------------------------------------- Finding the way

FUNCTION Effort(tile)
  SELECT tile
    CASE GROUND, CORRIDOR
      EXITFUNCTION 1
    ENDCASE
    CASE WATER
      EXITFUNCTION 4
    ENDCASE
  ENDSELECT
ENDFUNCTION 0

' Fills `costs` and `cameFrom` for every tile that can be reached from `origin`.
FUNCTION Explore(origin AS Point)
  LOCAL heap AS Lead[], lead AS Lead, x, y, cost
  FOR x = 0 TO WIDTH - 1
    FOR y = 0 TO HEIGHT - 1
      costs[x, y] = UNREACHED
    NEXT y
  NEXT x
  costs[origin.x, origin.y] = 0
  Push(heap, 0, origin)
  WHILE heap.length >= 0
    lead = Pop(heap)
    FOR side = 0 TO 3
      x = lead.at.x + stepX[side]
      y = lead.at.y + stepY[side]
      IF tiles[x, y] = ROCK THEN CONTINUE
      cost = lead.cost + Effort(tiles[x, y])
      IF costs[x, y] = UNREACHED OR cost < costs[x, y]
        costs[x, y] = cost
        cameFrom[x, y] = lead.at
        Push(heap, cost, MakePoint(x, y))
      ENDIF
    NEXT side
  ENDWHILE
ENDFUNCTION

FUNCTION CostOf(at AS Point)
ENDFUNCTION costs[at.x, at.y]

' ---------------------------------------------------------------- Drawing

FUNCTION Mark(at AS Point, symbol AS string)
  marks(at.x + "," + at.y) = symbol
ENDFUNCTION

FUNCTION MarkWay(at AS Point) AS integer
  LOCAL steps = 0
  WHILE CostOf(at) > 0
    Mark(at, "*")
    at = cameFrom[at.x, at.y]
    INC steps
  ENDWHILE
ENDFUNCTION steps

FUNCTION Draw()
  LOCAL row$
  FOR y = 0 TO HEIGHT - 1
    row$ = ""
    FOR x = 0 TO WIDTH - 1
      IF FindMapElement(marks(), x + "," + y)
        row$ = row$ + marks()
      ELSE
        row$ = row$ + Mid("#. ~", tiles[x, y] + 1, 1)
      ENDIF
    NEXT x
    Console(row$)
  NEXT y
ENDFUNCTION

' ---------------------------------------------------------------- The level

FUNCTION main()
  LOCAL entrance AS Point, stairs AS Point, spot AS Point, reached = 0, steps
  SetRandomSeed(SEED)
  DigRooms()
  JoinRooms()
  FOR i = 1 TO POOLS
    spot = Centre(rooms[Random(1, rooms.length)])
    Flood(spot.x, spot.y, Random(2, 4))
  NEXT i

  entrance = Centre(rooms[0])
  stairs = entrance
  Explore(entrance)
  FOR i = 0 TO rooms.length
    spot = Centre(rooms[i])
    IF CostOf(spot) <> UNREACHED THEN INC reached
    IF CostOf(spot) > CostOf(stairs) THEN stairs = spot
  NEXT i

  steps = MarkWay(stairs)
  Mark(entrance, "@")
  Mark(stairs, ">")
  Draw()
  Console(reached + " of " + (rooms.length + 1) + " rooms can be reached.")
  Console("The stairs are " + steps + " steps away, at a cost of " + CostOf(stairs) + ".")
ENDFUNCTION
