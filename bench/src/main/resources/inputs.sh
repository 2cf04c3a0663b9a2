#!/bin/sh
# inputs.sh FOLDER CHECKOUT TOOLS MEBIBYTES: fills the folder that sandboxes and origins share.
set -eu
cd "$1"

# With its own libraries and loader, the very same client runs in a sandbox and outside.
program=$(command -v h2load)
ldd "$program" | grep -o '/[^ ]*' | xargs cp -t . "$program"
cp "$2/bench/target/go/load" "$2/bench/src/main/resources/websocket.js" .

head -c "$4M" /dev/urandom >large
find "$3/envs/test/lib/python3.13" -maxdepth 1 -name '*.py' | sort | xargs cat 2>/dev/null | head -c 1M >text
gzip --keep text
brotli --quality=5 --keep text
zstd --quiet text
printf '\0\0\0\3\373%01019d' 0 >message # 1 KiB, as gRPC frames it
