#!/usr/bin/env bash
# A project pulls Plumb in with FetchContent, and gets nothing else from it. $1 is the compiler.
source "$(dirname "$0")/common.sh"

git init --quiet --initial-branch=main plumb
cp -r "$root"/{CMakeLists.txt,include,lib,test,tools} plumb
git -C plumb add .
git -C plumb -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false \
  commit --quiet --message=Plumb

# With no build type there is no optimisation, which is the quickest way through.
build_user_project -DPLUMB_URL="file://$PWD/plumb" -DCMAKE_C_COMPILER="$1" \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DPLUMB_WERROR=ON

[[ $(ctest --test-dir build --show-only) == *'Total Tests: 0'* ]]
cmake --install build --prefix installed
[[ ! -e installed && ! -e build/CPackConfig.cmake && ! -e build/_deps/plumb-build/bin/plumb ]]
command=$(grep '"command".*user/embeds\.c' build/compile_commands.json)
[[ $command != *' -'[DWfO]* && $command != *-std=* && $command != */lib* ]]
grep -x 'CMAKE_BUILD_TYPE:STRING=' build/CMakeCache.txt
options=$(cmake -N -L build | grep -Ev '^(-- |CMAKE_|FETCHCONTENT_|PLUMB_)' || true)
[[ -z $options ]]
