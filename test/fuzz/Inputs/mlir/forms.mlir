#map = affine_map<(i)[n] -> (i floordiv 2 + n mod 3)>
!pair = tuple<i300, vector<[4]xbf16>>
"t.op"() ({
^entry(%a: !pair):
  "t.end"(%a) {m = #map, d = dense<[1, -2]> : tensor<2xi65>, s = "\00é"} : (!pair) -> () loc("f":1:2)
}) : () -> ()
