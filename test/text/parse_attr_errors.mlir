// RUN: plumb opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{out of range}}
#a = 256 : i8

// -----

// expected-error @+1 {{out of range}}
#a = -129 : i8

// -----

// expected-error @+1 {{out of range}}
#a = 128 : si8

// -----

// expected-error @+1 {{out of range}}
#a = -1 : ui8

// -----

// expected-error @+1 {{out of range}}
#a = 9223372036854775808 : index

// -----

// expected-error @+1 {{it is a float}}
#a = 1.0 : i32

// -----

// expected-error @+1 {{needs a decimal point}}
#a = 1 : f32

// -----

// expected-error @+1 {{takes no sign}}
#a = -0x1 : f32

// -----

// expected-error @+1 {{too many bits}}
#a = 0x10000 : f16

// -----

// expected-error @+1 {{not one of numbers}}
#a = 1 : none

// -----

// expected-error @+1 {{expected a number}}
#a = -true

// -----

// expected-error @+1 {{unknown escape}}
#a = "a\q"

// -----

// expected-error @+1 {{the line ends inside a string}}
#a = "open

// -----

// expected-error @+1 {{expected a name after '@'}}
#a = @1

// -----

// expected-error @+1 {{expected a symbol name}}
#a = @a::b

// -----

// expected-error @+1 {{unexpected character '`'}}
#a = `

// -----

// expected-error @+1 {{expected '...'}}
#a = ..

// -----

// expected-error @+1 {{expected ',' or ']' before '2'}}
#a = [1 2]

// -----

// expected-error @+1 {{expected an attribute}}
#a = [1,]

// -----

// expected-error @+1 {{'a' occurs twice}}
#a = {a, b, a}

// -----

// expected-error @+1 {{cannot be empty}}
#a = {"" = 1}

// -----

// expected-error @+1 {{expected an attribute's name}}
#a = {1}

// -----

// expected-error @+1 {{does not have the shape}}
#a = dense<[1, 2]> : tensor<3xi8>

// -----

// expected-error @+1 {{does not have the shape}}
#a = dense<> : tensor<1xi8>

// -----

// expected-error @+1 {{differ in shape}}
#a = dense<[[1], [2, 3]]> : tensor<2x1xi8>

// -----

// expected-error @+1 {{differ in shape}}
#a = dense<[1, [2]]> : tensor<2xi8>

// -----

// expected-error @+1 {{differ in shape}}
#a = dense<[[], 1]> : tensor<2x0xi8>

// -----

// expected-error @+1 {{differ in shape}}
#a = dense<[[[]], []]> : tensor<2x1x0xi8>

// -----

// expected-error @+1 {{need a shaped type}}
#a = dense<1> : i32

// -----

// expected-error @+1 {{need a static shape}}
#a = dense<1> : tensor<?xi32>

// -----

// expected-error @+1 {{needs i1}}
#a = dense<true> : tensor<2xi8>

// -----

// expected-error @+1 {{expected '('}}
#a = dense<1> : tensor<2xcomplex<i8>>

// -----

// expected-error @+1 {{expected a string}}
#a = dense<1> : tensor<2x!t.s>

// -----

// expected-error @+1 {{hex digit pairs}}
#a = dense<"0x123"> : tensor<2xi8>

// -----

// expected-error @+1 {{3 bytes are not the elements}}
#a = dense<"0x010203"> : tensor<2xi8>

// -----

// expected-error @+1 {{outside the shape}}
#a = sparse<[[2]], [1]> : tensor<2xi8>

// -----

// expected-error @+1 {{as many indices as values}}
#a = sparse<[[0], [1]], [1]> : tensor<2xi8>

// -----

// expected-error @+1 {{one number per dimension}}
#a = sparse<[[0, 0]], [1]> : tensor<2xi8>

// -----

// expected-error @+1 {{holds integers or floats}}
#a = array<index: 1>

// -----

// expected-error @+1 {{whole bytes}}
#a = array<i4: 1>

// -----

// expected-error @+1 {{expected 'offset'}}
#a = strided<[1], 4>

// -----

// expected-error @+1 {{may be at most}}
#a = strided<[-9223372036854775808]>

// -----

// expected-error @+1 {{already stands for 1}}
#a = [distinct[0]<1>, distinct[0]<2>]

// -----

// expected-error @+1 {{expected one of: none}}
#a = #arith.fastmath<quick>

// -----

// expected-error @+1 {{redefinition of 'i'}}
#a = affine_map<(i, i) -> (i)>

// -----

// expected-error @+1 {{expected a declared dimension or symbol}}
#a = [affine_map<(j) -> (j)>, affine_map<(i) -> (j)>]

// -----

// expected-error @+1 {{both factors}}
#a = affine_map<(i) -> (i * i)>

// -----

// expected-error @+1 {{the divisor}}
#a = affine_map<(i) -> (4 mod i)>

// -----

// expected-error @+1 {{expected an affine expression}}
#a = affine_map<(i) -> (i +)>

// -----

// expected-error @+1 {{expected '>=', '<=' or '=='}}
#a = affine_set<(i) : (i > 0)>

// -----

// expected-error @+1 {{expected a location}}
#a = loc(1)

// -----

// expected-error @+1 {{expected 'at'}}
#a = loc(callsite("a" "b"))

// -----

// expected-error @+1 {{may be at most}}
#a = loc("f":4294967296:1)

// -----

// expected-error @+1 {{a power of 2}}
{-# dialect_resources: { builtin: { k: "0x03000000" } } #-}

// -----

// expected-error @+1 {{hex digit pairs}}
{-# dialect_resources: { builtin: { k: true } } #-}

// -----

// expected-error @+1 {{no dialect 't'}}
{-# dialect_resources: { t: { k: "0x01000000" } } #-}

// -----

// expected-error @+1 {{expected 'dialect_resources'}}
{-# resources: {} #-}

// -----

// expected-error @+1 {{expected a string, 'true' or 'false'}}
{-# external_resources: { t: { k: 1 } } #-}

// -----

// expected-error @+1 {{holds 'true' and 'false'}}
#a = array<i1: 1>
