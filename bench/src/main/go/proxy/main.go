// A reverse proxy that sets one header. Usage: proxy ADDRESS AUTHORIZATION ORIGIN ORIGIN_ADDRESS VERSION
//
// VERSION is that of HTTP to the origin. The access log is access.log.
package main

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"os"
	"runtime/debug"
	"sync"
	"time"
)

// Without a pool, ReverseProxy allocates a buffer for each reply.
type buffers struct{ pool sync.Pool }

type buffer = [32 << 10]byte

func (b *buffers) Get() []byte     { return b.pool.Get().(*buffer)[:] }
func (b *buffers) Put(used []byte) { b.pool.Put((*buffer)(used)) }

// Buffered as nginx's is.
func accessLog() func(*http.Response) error {
	file, err := os.Create("access.log")
	if err != nil {
		log.Fatal(err)
	}
	var lock sync.Mutex
	lines := bufio.NewWriterSize(file, 64<<10)
	return func(reply *http.Response) error {
		lock.Lock()
		defer lock.Unlock()
		request := reply.Request
		_, err := fmt.Fprintln(lines, time.Now().UnixMilli(), request.Host, request.Method,
			request.URL.Path, reply.StatusCode, reply.ContentLength)
		return err
	}
}

func main() {
	address, authorization, origin, originAddress, version := os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5]
	debug.SetGCPercent(1000) // By default, so small a heap is collected all the time.

	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "https", originAddress, origin
			r.Out.Header.Set("Authorization", authorization)
		},
		ModifyResponse: accessLog(),
		Transport: &http.Transport{
			TLSClientConfig:     &tls.Config{ServerName: origin},
			MaxIdleConnsPerHost: 256,
			DisableCompression:  true,
			ForceAttemptHTTP2:   version == "2",
		},
		BufferPool: &buffers{sync.Pool{New: func() any { return new(buffer) }}},
		// Each round ends by cutting its last requests off. The client counts real failures.
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			w.WriteHeader(http.StatusBadGateway)
		},
		ErrorLog: log.New(io.Discard, "", 0),
	}
	log.Fatal(http.ListenAndServeTLS(address+":443", "tls.crt", "tls.key", proxy))
}
