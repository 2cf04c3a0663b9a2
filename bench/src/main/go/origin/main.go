// The origin for what nginx can't serve. Usage: origin ADDRESS AUTHORIZATION FOLDER VERSIONS PREFIX
//
// VERSIONS are those of HTTP. An Authorization that starts with PREFIX is accepted too.
package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

// Reads the body, at no more than ?rate= bytes a second, and gives its size and checksum.
func upload(w http.ResponseWriter, r *http.Request) {
	rate, _ := strconv.ParseFloat(r.URL.Query().Get("rate"), 64)
	start, sum, total := time.Now(), crc32.NewIEEE(), int64(0)
	for piece := make([]byte, 256<<10); ; {
		n, err := io.CopyBuffer(sum, io.LimitReader(r.Body, 1<<20), piece)
		if total += n; n == 0 || err != nil {
			break
		}
		if rate > 0 {
			time.Sleep(time.Duration(float64(total)/rate*float64(time.Second)) - time.Since(start))
		}
	}
	w.Header().Set("Checksum", fmt.Sprint(sum.Sum32()))
	fmt.Fprint(w, total)
}

// Five events a second, each with the time at which it was sent.
func events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	for r.Context().Err() == nil {
		fmt.Fprintf(w, "data: %d {\"choices\": [{\"index\": 0, \"delta\": {\"content\": \"word\"}}]}\n\n", time.Now().UnixNano())
		w.(http.Flusher).Flush()
		time.Sleep(rand.N(400 * time.Millisecond))
	}
}

// A unary gRPC call that gives its message back.
func echo(w http.ResponseWriter, r *http.Request) {
	message, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/grpc")
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
	w.Write(message)
}

func answer(value map[string]any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		io.Copy(io.Discard, r.Body)
		json.NewEncoder(w).Encode(value)
	}
}

func main() {
	address, authorization, folder, versions, prefix := os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5]
	authorized := func(next http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if given := r.Header.Get("Authorization"); given == authorization || strings.HasPrefix(given, prefix) {
				next(w, r)
			} else {
				w.WriteHeader(http.StatusUnauthorized)
			}
		}
	}
	http.Handle("GET /", authorized(http.FileServer(http.Dir(folder)).ServeHTTP))
	http.Handle("PUT /", authorized(upload))
	http.Handle("GET /events", authorized(events))
	http.Handle("POST /Echo/Unary", authorized(echo))
	http.Handle("POST /callback", answer(map[string]any{"headers": map[string]string{"Authorization": authorization}}))
	http.Handle("POST /token", answer(map[string]any{
		"access_token": strings.TrimPrefix(authorization, "Bearer "), "token_type": "Bearer", "expires_in": 3600}))

	server := http.Server{Addr: address + ":443", Protocols: new(http.Protocols), ErrorLog: log.New(io.Discard, "", 0)}
	server.Protocols.SetHTTP1(strings.Contains(versions, "1.1"))
	server.Protocols.SetHTTP2(strings.Contains(versions, "2"))
	log.Fatal(server.ListenAndServeTLS("tls.crt", "tls.key"))
}
