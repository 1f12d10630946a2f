// 1/1 + 1/2 + ... + 1/n, for the `ratio` plugin.
func.func private @sum(%n: i64) -> !ratio.q {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %start = ratio.make %zero over %one
  %sum = scf.for %i = %zero to %n step %one iter_args(%so_far = %start) -> (!ratio.q) : i64 {
    %k = arith.addi %i, %one : i64
    %term = ratio.make %one over %k
    %next = ratio.add %so_far, %term
    scf.yield %next : !ratio.q
  }
  return %sum : !ratio.q
}

// Twice that sum.
func.func @harmonic(%n: i3) -> (i64, i64) {
  %wide = arith.extui %n : i3 to i64
  %sum = func.call @sum(%wide) : (i64) -> !ratio.q
  %twice = ratio.add %sum, %sum
  %top, %bottom = ratio.parts %twice
  return %top, %bottom : i64, i64
}
