# shellcheck shell=bash
# shellcheck disable=SC2034 # read by install.sh and the Dockerfile
# conda-forge's packages that both a stack and the images run.

readonly POSTGRESQL=postgresql=18.6 VAULT=vault=2.0.1 RUNC=runc=1.4.1
