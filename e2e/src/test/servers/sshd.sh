#!/bin/sh
# OpenSSH, for the user "guest" with PUBLIC_KEY. It prints its own public key.
set -eu

ssh-keygen -q -t ed25519 -N "" -C "" -f host_key
cat host_key.pub
echo "$PUBLIC_KEY" >authorized_keys
echo "guest:x:1000:1000::$PWD:/bin/sh" >passwd
cat >sshd_config <<END
ListenAddress $ADDRESS:$PORT
HostKey "$PWD/host_key"
AuthorizedKeysFile authorized_keys
PidFile none
StrictModes no
END
# The account exists only in the server's own namespaces.
exec unshare --map-root-user --mount sh -c 'mount --bind passwd /etc/passwd && exec "$@"' - \
  unshare --map-user=1000 --map-group=1000 "$(command -v sshd)" -D -e -f "$PWD/sshd_config"
