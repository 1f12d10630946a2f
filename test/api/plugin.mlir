// DEFINE: %{cc} = cc -shared -fPIC -I%root/include %S/Inputs/plugin.c
// RUN: %{cc} -o %t.so
// RUN: plumb run --load-plugin=%t.so %s -e f 21 | grep -x 42
// RUN: plumb build --load-plugin=%t.so %s -o %t.o
// RUN: plumb check --load-plugin=%t.so %s --cse --effort 0.1

// RUN: not plumb opt --load-plugin=%t.missing %s 2>&1 | grep 'cannot load a plugin'
// RUN: not plumb opt --load-plugin=%s %s 2>&1 | grep 'cannot load a plugin'
// RUN: not plumb opt --load-plugin=%t.so --load-plugin=%t.so %s 2>&1 | grep "already a dialect 'my'"
// RUN: %{cc} -Dpl_plugin=other -o %t.bad.so
// RUN: not plumb opt --load-plugin=%t.bad.so %s 2>&1 | grep 'does not define pl_plugin'
// RUN: %{cc} -DVERSION='"0.0.0"' -o %t.bad.so
// RUN: not plumb opt --load-plugin=%t.bad.so %s 2>&1 | grep 'was built for Plumb 0.0.0'
// RUN: %{cc} -DVERSION=0 -o %t.bad.so
// RUN: not plumb opt --load-plugin=%t.bad.so %s 2>&1 | grep 'incomplete pl_plugin'

func.func @f(%x: i32) -> i32 {
  %y = my.twice %x
  return %y : i32
}
