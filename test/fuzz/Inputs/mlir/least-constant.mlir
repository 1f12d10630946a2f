func.func @f() attributes {a = affine_map<(i) -> (i - 9223372036854775807 - 1)>} {
  affine.for %i = -9223372036854775808 to 0 {
  }
  return
}
