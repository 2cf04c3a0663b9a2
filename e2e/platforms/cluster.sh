# shellcheck shell=bash
# A Kubernetes cluster of one machine. Its pods and Services have addresses that look public, as
# some clouds' do. Source common.sh first.
# shellcheck disable=SC2154 # root is set by common.sh

readonly CLUSTER=$ENGINE/cluster PODS=192.0.2.0/24 GATEWAY=192.0.2.1 SERVICES=198.51.100.0/24
readonly PAUSE=localhost/postern-test/pause:1

start_cluster() {
  rm -rf --one-file-system "$CLUSTER"
  mkdir -p "$CLUSTER"/{cni,volumes/{1..7}}
  cd "$CLUSTER" || return
  ip link add cni0 type bridge
  ip address add "$GATEWAY/24" dev cni0
  ip link set cni0 up
  ip route add "$SERVICES" dev cni0
  echo 1 >/proc/sys/net/ipv4/ip_forward
  start_control_plane
  start_containerd
  start_machine
  for volume in "$CLUSTER"/volumes/*; do
    jq -n --arg path "$volume" '{apiVersion: "v1", kind: "PersistentVolume", metadata: {generateName: "volume-"},
      spec: {capacity: {storage: "50Gi"}, accessModes: ["ReadWriteOnce"], local: {path: $path},
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: "kubernetes.io/os", operator: "Exists"}]}]}}}}'
  done | kubectl create --filename=-
}

start_control_plane() {
  local token
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >tokens.csv
  openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=kubernetes -keyout api.key -out api.crt \
    -addext "subjectAltName=DNS:kubernetes.default.svc,IP:$GATEWAY,IP:${SERVICES%0/24}1" 2>/dev/null
  kubectl config set-cluster test --server="https://$GATEWAY:6443" --certificate-authority=api.crt --embed-certs
  kubectl config set-credentials admin --token="$token"
  kubectl config set-context test --cluster=test --user=admin
  kubectl config use-context test

  start etcd etcd --data-dir=/run/etcd
  start kube-apiserver kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address="$GATEWAY" \
    --tls-cert-file=api.crt --tls-private-key-file=api.key --token-auth-file=tokens.csv --authorization-mode=RBAC \
    --service-cluster-ip-range="$SERVICES" --kubelet-preferred-address-types=InternalIP \
    --service-account-issuer=https://kubernetes.default.svc \
    --service-account-key-file=api.key --service-account-signing-key-file=api.key
  await "the cluster's API" kubectl get --raw /readyz
  local common=(--kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0)
  start kube-scheduler kube-scheduler "${common[@]}"
  start kube-controller-manager kube-controller-manager "${common[@]}" --flex-volume-plugin-dir=/run/flex \
    --root-ca-file=api.crt --service-account-private-key-file=api.key
}

start_containerd() {
  cat >cni/pods.conflist <<JSON
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0", "isDefaultGateway": true,
  "ipam": {"type": "host-local", "subnet": "$PODS", "gateway": "$GATEWAY"}}]}
JSON
  cat >containerd.toml <<TOML
version = 2
root = "$CLUSTER/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$PAUSE"
  restrict_oom_score_adj = true
  disable_hugetlb_controller = true
  stream_server_address = "127.0.0.1"
  cni = {bin_dir = "$PLATFORMS/lib/cni", conf_dir = "$CLUSTER/cni"}
TOML
  start_docker --iptables=false
  tar --create --dereference --directory="$(dirname "$(command -v catatonit)")" catatonit |
    docker import --change='ENTRYPOINT ["/catatonit", "-P"]' - "$PAUSE"
  compose config --images | sort -u | xargs docker save --output=images.tar "$PAUSE"
  stop_docker
  start containerd containerd --config=containerd.toml
  await containerd ctr version
  ctr --namespace=k8s.io images import images.tar
  rm images.tar
}

start_machine() {
  local hierarchy
  for hierarchy in $(findmnt --noheadings --list --types cgroup,cgroup2 --output TARGET); do
    mkdir -p "$hierarchy$CGROUP"
  done
  cat >kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
cgroupRoot: $CGROUP
clusterDNS: [$GATEWAY]
clusterDomain: cluster.local
evictionHard: {memory.available: 1Mi}
failSwapOn: false
imageGCHighThresholdPercent: 100
maxOpenFiles: 20000
oomScoreAdj: 0
resolvConf: ""
volumePluginDir: /run/flex
YAML
  start kubelet kubelet --config=kubelet.yaml --kubeconfig="$KUBECONFIG" --root-dir="$CLUSTER/kubelet" \
    --node-ip="$GATEWAY" --hostname-override=machine
  # With these zeros it leaves the kernel's connection tracking as it is.
  start kube-proxy kube-proxy --kubeconfig="$KUBECONFIG" --proxy-mode=nftables --masquerade-all \
    --hostname-override=machine --oom-score-adj=0 --conntrack-max-per-core=0 \
    --conntrack-tcp-timeout-established=0 --conntrack-tcp-timeout-close-wait=0
  printf '. {\n bind %s\n kubernetes cluster.local {\n kubeconfig %s test\n }\n}\n' "$GATEWAY" "$KUBECONFIG" >Corefile
  start coredns coredns -conf Corefile
  await "the kubelet" kubectl wait --for=condition=Ready --timeout=5s node/machine
}

# install_chart RELEASE HELM_OPTIONS...: its nodes know the test's internet.
install_chart() {
  helm upgrade --install "$1" "$root/deploy/helm/postern" --wait --timeout=5m \
    --set "node.internalCidrs={$PODS},node.resources.requests.cpu=50m" \
    --set-file "node.files.hosts=$INTERNET/hosts,node.files.roots=$INTERNET/internet-ca.pem" \
    --set node.env.POSTERN_HOSTS_FILE=/etc/postern/hosts,node.env.POSTERN_UPSTREAM_CA_FILE=/etc/postern/roots "${@:2}"
}

# With the certificate and the location.conf that are in INTERNET.
start_nginx() {
  cat >"$INTERNET/nginx.conf" <<NGINX
user root; daemon off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off;
  $(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
  server { listen 127.0.0.1:8443 ssl; ssl_certificate tls.crt; ssl_certificate_key tls.key; include location.conf; }
}
NGINX
  start nginx nginx -e stderr -p "$INTERNET" -c nginx.conf
  await nginx local_curl --insecure https://127.0.0.1:8443
}

stop_cluster() {
  kubectl get pods,events --output=wide >"$LOGS/cluster.log" 2>&1 || true
  tail --lines=+1 /var/log/pods/*/*/*.log >"$LOGS/pods.log" 2>&1 || true
  local pid
  for pid in $(<"$STARTED"); do kill -KILL "$pid" 2>/dev/null || true; done
  find /sys/fs/cgroup{,/*}"$CGROUP" -name cgroup.procs -exec cat {} + 2>/dev/null | sort -u | grep -vx 0 |
    xargs -r kill -KILL 2>/dev/null || true
  sleep 2
  findmnt --noheadings --list --output TARGET | grep -E "^($CLUSTER|/run/containerd)/" | sort -r | xargs -r umount --lazy
  rm -rf --one-file-system "$CLUSTER"
}
