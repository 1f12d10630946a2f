func.func @main() {
  vector.print str "Hello\n"
  return
}
