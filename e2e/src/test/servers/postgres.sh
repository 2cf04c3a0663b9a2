#!/bin/sh
# PostgreSQL, for the user "analyst" with PASSWORD, and over TLS only.
set -eu

# It refuses to be root, so it gets a user namespace in which it has another id.
unprivileged="unshare --map-user=65534 --map-group=65534"
echo "$PASSWORD" >password
chmod 600 tls.key
$unprivileged initdb --pgdata=data --username=analyst --pwfile=password --no-locale --no-sync
echo "hostssl all all all scram-sha-256" >data/pg_hba.conf
exec $unprivileged postgres -D data -h "$ADDRESS" -p "$PORT" -k "" \
  -c ssl=on -c ssl_cert_file=../tls.crt -c ssl_key_file=../tls.key
