// passes: builtin.module(sanitize)
func.func @f(%m: memref<vector<2000000000xi8>>) -> vector<2000000000xi8> {
  %x = memref.load %m[] : memref<vector<2000000000xi8>>
  return %x : vector<2000000000xi8>
}
