func.func @wave(%x: f64) -> f64 {
  %y = math.cos %x : f64
  return %y : f64
}
