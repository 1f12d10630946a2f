// RUN: plumb opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{at most 16777215 bits}}
!t = i16777216

// -----

// expected-error @+1 {{at most 16777215 bits}}
!t = i99999999999999999999999

// -----

// expected-error @+1 {{expected a type before 'int'}}
!t = int

// -----

// expected-error @+1 {{expected 'x'}}
!t = tensor<4f32>

// -----

// expected-error @+1 {{does not fit}}
!t = tensor<9223372036854775808xf32>

// -----

// expected-error @+1 {{has no encoding}}
!t = tensor<*xf32, 1>

// -----

// expected-error @+1 {{must be static}}
!t = vector<?xf32>

// -----

// expected-error @+1 {{expected ']'}}
!t = vector<[4xf32>

// -----

// expected-error @+1 {{vector}}
!t = vector<0xf32>

// -----

// expected-error @+1 {{nothing may follow}}
!t = memref<4xf32, 1, 2>

// -----

// expected-error @+1 {{nothing may follow}}
!t = memref<4xf32, 1, strided<[1]>>

// -----

// expected-error @+1 {{has no layout}}
!t = memref<*xf32, strided<[1]>>

// -----

// expected-error @+1 {{has 2 dimensions but the memref has 1}}
!t = memref<4xf32, affine_map<(i, j) -> (i, j)>>

// -----

// expected-error @+1 {{expected '->'}}
!t = (i32) i32

// -----

// expected-error @+1 {{expected a type}}
!t = tuple<i32,>

// -----

// expected-error @+1 {{undefined alias '!missing'}}
!t = !missing

// -----

// expected-error @+1 {{undefined alias '!t'}}
!t = !t

// -----

// expected-error @+1 {{unknown type '!arith.number'}}
!t = !arith.number

// -----

// expected-error @+1 {{unbalanced '('}}
!t = !t.a<(]>

// -----

// expected-error @+1 {{cannot be the name of a dialect}}
!t = !$.a

// -----

// expected-error @+1 {{cannot have a '.'}}
!a.b = i32

// -----

!t = i1
// expected-error @+1 {{redefinition of '!t'}}
!t = i1
