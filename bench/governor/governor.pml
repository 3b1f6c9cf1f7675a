/* The same rules as governor.yaml, move for move. */
#define LOT 1000
short balance[4] = { 3000, 1000, 1000, 1000 };
short power[4] = { 3000, 1000, 1000, 1000 };
short lead;
byte proxy[4] = { 0, 1, 2, 3 };
bool voted[4];
byte phase;
byte treasury = 12;

#define TRANSFER(a, b) d_step { phase == 0 && balance[a] >= LOT -> \
  balance[a] = balance[a] - LOT; balance[b] = balance[b] + LOT; \
  power[proxy[a]] = power[proxy[a]] - LOT; power[proxy[b]] = power[proxy[b]] + LOT }
#define DELEGATE(a, b) d_step { phase == 0 && proxy[a] != b -> \
  power[proxy[a]] = power[proxy[a]] - balance[a]; power[b] = power[b] + balance[a]; proxy[a] = b }
#define VOTE(a, sign) d_step { phase == 1 && power[a] > 0 && !voted[a] -> voted[a] = 1; lead = lead sign power[a] }
#define MOVES(a, b, c, d) \
  :: TRANSFER(a, b) :: TRANSFER(a, c) :: TRANSFER(a, d) \
  :: DELEGATE(a, 0) :: DELEGATE(a, 1) :: DELEGATE(a, 2) :: DELEGATE(a, 3) \
  :: d_step { phase == 0 && power[a] >= 2 * LOT -> phase = 1 } \
  :: VOTE(a, +) :: VOTE(a, -)
#define TURNOUT (voted[0] * power[0] + voted[1] * power[1] + voted[2] * power[2] + voted[3] * power[3])

active proctype Governor() {
  do
  MOVES(0, 1, 2, 3)
  MOVES(1, 0, 2, 3)
  MOVES(2, 0, 1, 3)
  MOVES(3, 0, 1, 2)
  :: d_step { phase == 1 -> phase = (lead > 0 && TURNOUT >= 2500 -> 2 : 0);
       lead = 0; voted[0] = 0; voted[1] = 0; voted[2] = 0; voted[3] = 0 }
  :: d_step { phase == 2 && treasury > 0 -> phase = 0; treasury-- }
  od
}
