#!/usr/bin/env bash
# The Debian package and `cmake --install` hold the same files, which work wherever they are put.
build=$(realpath "$1")
source "$(dirname "$0")/common.sh"

cmake --install "$build" --prefix installed >/dev/null
cpack --config "$build/CPackConfig.cmake" -B .
dpkg-deb --extract plumb_*.deb unpacked
diff <(cd installed && find . | sort) <(cd unpacked/usr && find . | sort)
depends=$(dpkg-deb --field plumb_*.deb Depends)
[[ $depends == *'libc6 (>='* && $depends == *llvm-22-dev* ]]
dpkg-checkbuilddeps -d "$depends" /dev/null

prefix=$PWD/unpacked/usr
PATH=$prefix/bin:$PATH
plumb opt user/saxpy.mlir --canonicalize --cse -o clean.mlir
plumb check user/saxpy.mlir clean.mlir
plumb build clean.mlir -o libsaxpy.so
[[ $(plumb run clean.mlir 2 '[1, 2]' '[10, 20]') == '%arg2 = [12, 24]' ]]
# Stripping must leave the symbol by which gdb finds compiled kernels.
nm --dynamic "$prefix/bin/plumb-llvm" | grep __jit_debug_descriptor
grep -q '^\.SS plumb check' "$prefix/share/man/man1/plumb.1"
bash -c "source $prefix/share/bash-completion/completions/plumb && complete -p plumb"

build_user_project -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_BUILD_TYPE=Debug
objdump --dwarf=decodedline build/calls | grep 'saxpy.mlir' >/dev/null

# A cross build, in a project that has only C++.
cp user/saxpy.mlir user/cross
cmake -S user/cross -B cross -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=arm64 -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCMAKE_CXX_COMPILER_TARGET=aarch64-linux-gnu -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
cmake --build cross
[[ $(readelf --file-header cross/libkernels.a) == *AArch64* ]]

PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name plumb.pc)")
export PKG_CONFIG_PATH
[[ "plumb $(pkg-config --modversion plumb)" == "$(plumb --version)" ]]
read -ra flags < <(pkg-config --cflags --libs plumb)
cc user/embeds.c "${flags[@]}" -o embeds
[[ $(./embeds clean.mlir) == *_mlir_ciface_saxpy:* ]]
