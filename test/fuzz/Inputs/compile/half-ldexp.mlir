llvm.func @f(%x: vector<3xf16>, %n: i32) -> vector<3xf16> {
  %y = "llvm.intr.ldexp"(%x, %n) : (vector<3xf16>, i32) -> vector<3xf16>
  llvm.return %y : vector<3xf16>
}
