// RUN: plumb opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @forms(
// CHECK-NEXT:    vector.print %arg0 : ui8{{$}}
// CHECK-NEXT:    vector.print %arg1 : vector<2xf32> punctuation <comma>
// CHECK-NEXT:    vector.print punctuation <open>
// CHECK-NEXT:    vector.print{{$}}
// CHECK-NEXT:    vector.print str "text\0A" {tag}
func.func @forms(%x: ui8, %v: vector<2xf32>) {
  vector.print %x : ui8 punctuation <newline>
  vector.print %v : vector<2xf32> punctuation #vector.punctuation<comma>
  vector.print punctuation <open>
  vector.print punctuation <newline>
  vector.print punctuation <newline> str "text\n" {tag}
  return
}

// -----

func.func @string_and_value(%x: i32) {
  // expected-error @+1 {{prints a string alone}}
  vector.print %x : i32 str "text"
  return
}

// -----

// expected-error @+1 {{'str' may be given only once}}
vector.print str "a" str "b"
