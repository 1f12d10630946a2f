# Moves to an empty folder outside the checkout, with a copy of a user's project in user/.
set -euxo pipefail
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$root/test/package/Inputs/user" .
cp "$root/docs/examples/saxpy.mlir" user

# Usage: build_user_project CMAKE-FLAG...
build_user_project() {
  cmake -S user -B build -G Ninja "$@"
  cmake --build build
  [[ $(build/calls) == '12 28 48 1' ]]
  [[ $(build/embeds user/saxpy.mlir) == *_mlir_ciface_saxpy:* ]]

  sed -i s/cos/sin/ 'user/wave form.mlir'
  cmake --build build
  [[ $(build/calls) == '12 28 48 0' ]]
}
