#!/usr/bin/env bash
# Writes the page as one file, with its styles, its scripts and the library inside it.
set -euo pipefail
cd "$(dirname "$0")/.."
page=${1:-nqueens.html}
cargo=${CARGO:-cargo}
target=wasm32-unknown-unknown
built=${CARGO_TARGET_DIR:-target}/$target/web

# The tool must be of the same version as the library that it binds.
version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/.*"\(.*\)"/\1/p;}' Cargo.lock)
missing=
if [ ! -d "$(rustc --print target-libdir --target $target)" ]; then
    missing+="
- Rust's standard library for WebAssembly. With rustup:
      rustup target add $target
  Or take a whole toolchain from conda-forge, and put its bin folder first on the path:
      micromamba create --prefix ~/rust-wasm --channel conda-forge rust rust-std-$target"
fi
if [ "$(wasm-bindgen --version 2> /dev/null | cut -d' ' -f2)" != "$version" ]; then
    missing+="
- wasm-bindgen $version:
      cargo install wasm-bindgen-cli --version $version"
fi
if [ -n "$missing" ]; then
    echo "The page cannot be built without:$missing" >&2
    exit 1
fi

# Messages of failed checks name source files. The page is handed out, so those names leave out the home folder.
CARGO_ENCODED_RUSTFLAGS=$'-Ctarget-feature=+simd128\x1f'"--remap-path-prefix=$HOME=~" \
    "$cargo" build --locked --package nqueens-web --target $target --profile web
wasm-bindgen --target no-modules --no-typescript --remove-name-section --out-dir "$built/bound" "$built/nqueens_web.wasm"
gzip -9n < "$built/bound/nqueens_web_bg.wasm" | base64 > "$built/bound/library.txt"

# A line such as `@include web/play.js` stands for that file.
while IFS= read -r line; do
    case $line in
    '@include bound/'*) cat "$built/${line#* }" ;;
    '@include '*) cat "${line#* }" ;;
    *) printf '%s\n' "$line" ;;
    esac
done < web/play.html > "$built/page.html"
mv "$built/page.html" "$page"
echo "Wrote $page: $(($(wc -c < "$page") / 1000)) kB"
