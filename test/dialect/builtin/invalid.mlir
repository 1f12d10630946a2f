// RUN: plumb opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{needs a dialect's prefix}}
module attributes {plain} {}

// -----

// expected-error @+1 {{body with no arguments}}
module {
^entry(%x: i32):
}

// -----

// expected-error @+1 {{at least one result}}
"builtin.unrealized_conversion_cast"() : () -> ()
