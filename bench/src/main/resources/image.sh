#!/bin/sh
# image.sh TREE FOLDER: lays out an image of one layer as a registry serves it, and prints the layer's path.
set -eu
rm -rf "$2"
mkdir -p "$2/blobs" "$2/manifests"
cd "$2"

# blob TYPE NAME: stores standard input, and prints its descriptor.
blob() {
  cat >new
  digest=sha256:$(sha256sum <new | cut -c-64)
  printf '{"mediaType": "application/vnd.oci.image.%s", "digest": "%s", "size": %d}' "$1" "$digest" "$(wc -c <new)"
  ln -f new "$2"
  mv new "blobs/$digest"
}

layer=$(tar -c --owner=0 --group=0 -C "$1" . | gzip -1 | blob layer.v1.tar+gzip layer)
config=$(printf '{"os": "linux", "architecture": "%s"}' "$(dpkg --print-architecture)" | blob config.v1+json config)
printf '{"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json", "config": %s, "layers": [%s]}' \
  "$config" "$layer" >manifests/latest
echo "$2/layer"
