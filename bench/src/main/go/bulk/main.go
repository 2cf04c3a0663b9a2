// An origin of large bodies. Usage: bulk ADDRESS AUTHORIZATION FILE VERSION [PREFIX]
//
// An Authorization that starts with PREFIX is accepted too.
// GET gives the file. PUT reads the body, at no more than ?rate= bytes a second, and gives its size.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

func drain(body io.Reader, rate float64) (total int64) {
	start := time.Now()
	for {
		n, err := io.CopyN(io.Discard, body, 1<<20)
		total += n
		if err != nil {
			return total
		}
		if rate > 0 {
			time.Sleep(time.Duration(float64(total)/rate*float64(time.Second)) - time.Since(start))
		}
	}
}

func main() {
	address, authorization, file, version := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	server := http.Server{Addr: address + ":443", Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(version == "1.1")
	server.Protocols.SetHTTP2(version == "2")
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := r.Header.Get("Authorization")
		switch {
		case given != authorization && !(len(os.Args) > 5 && strings.HasPrefix(given, os.Args[5])):
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodPut:
			rate, _ := strconv.ParseFloat(r.URL.Query().Get("rate"), 64)
			fmt.Fprint(w, drain(r.Body, rate))
		default:
			http.ServeFile(w, r, file)
		}
	})
	log.Fatal(server.ListenAndServeTLS("tls.crt", "tls.key"))
}
