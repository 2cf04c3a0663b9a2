// A reverse proxy that sets one header. Usage: proxy ADDRESS AUTHORIZATION ORIGIN ORIGIN_ADDRESS
package main

import (
	"crypto/tls"
	"log"
	"net/http"
	"net/http/httputil"
	"os"
	"runtime/debug"
	"sync"
)

// Without a pool, ReverseProxy allocates a buffer for each reply.
type buffers struct{ pool sync.Pool }

type buffer = [32 << 10]byte

func (b *buffers) Get() []byte     { return b.pool.Get().(*buffer)[:] }
func (b *buffers) Put(used []byte) { b.pool.Put((*buffer)(used)) }

func main() {
	address, authorization, origin, originAddress := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	debug.SetGCPercent(1000) // By default, so small a heap is collected all the time.

	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "https", originAddress
			r.Out.Header.Set("Authorization", authorization)
		},
		Transport: &http.Transport{
			TLSClientConfig:     &tls.Config{ServerName: origin},
			MaxIdleConnsPerHost: 256,
			DisableCompression:  true,
		},
		BufferPool: &buffers{sync.Pool{New: func() any { return new(buffer) }}},
		// Each round ends by cutting its last requests off. The client counts real failures.
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			w.WriteHeader(http.StatusBadGateway)
		},
	}
	log.Fatal(http.ListenAndServeTLS(address+":443", "tls.crt", "tls.key", proxy))
}
