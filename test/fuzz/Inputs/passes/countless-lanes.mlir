!v = vector<4611686018427387904x4611686018427387904x7xtf32>
!i = vector<4611686018427387904x4611686018427387904x7xi32>
func.func @f(%x: !v, %i: !i) -> (!v, !i) {
  %sum = arith.addf %x, %x : !v
  %quotient = arith.ceildivsi %i, %i : !i
  return %sum, %quotient : !v, !i
}
