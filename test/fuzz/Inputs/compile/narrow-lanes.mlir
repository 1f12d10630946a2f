// flags: aarch64
func.func @f(%x: vector<3xi7>) -> vector<3xi7> {
  %zeros = math.ctlz %x : vector<3xi7>
  return %zeros : vector<3xi7>
}
