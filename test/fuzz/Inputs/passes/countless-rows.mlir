func.func @f(%v: vector<4611686018427387904x8xf32>) -> vector<4611686018427387904x8xf32> {
  return %v : vector<4611686018427387904x8xf32>
}
func.func @g(%v: vector<4611686018427387904x8xf32>) {
  return
}
