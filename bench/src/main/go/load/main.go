// The client for what h2load can't do. Usage: load [OPTION...] TASK URL [FILE]
//
// It speaks HTTP/1.1, checks every reply, and prints its figures as JSON.
package main

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

var (
	connectTo     = flag.String("connect-to", "", "an address to dial in place of the URL's host")
	seconds       = flag.Int("duration", 1, "seconds of load")
	authorization = flag.String("authorization", "", "for a load that passes no proxy")
	target        *url.URL
)

type figures map[string]float64

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func expect[T comparable](what string, got, wanted T) {
	if got != wanted {
		log.Fatalf("%s is %v, not %v", what, got, wanted)
	}
}

func deadline() time.Time { return time.Now().Add(time.Duration(*seconds) * time.Second) }

type connection struct {
	net.Conn
	replies *bufio.Reader
	resumed bool
}

func dial(sessions tls.ClientSessionCache) connection {
	socket := must(net.Dial("tcp4", net.JoinHostPort(*connectTo, target.Port())))
	if target.Scheme == "http" {
		return connection{socket, bufio.NewReader(socket), false}
	}
	secure := tls.Client(socket, &tls.Config{
		ServerName: target.Hostname(), CurvePreferences: []tls.CurveID{tls.X25519}, ClientSessionCache: sessions})
	must(0, secure.Handshake())
	expect("the cipher", secure.ConnectionState().CipherSuite, tls.TLS_AES_128_GCM_SHA256)
	return connection{secure, bufio.NewReader(secure), secure.ConnectionState().DidResume}
}

func (c connection) send(method, headers string, body io.Reader) *http.Response {
	if *authorization != "" {
		headers += "Authorization: " + *authorization + "\r\n"
	}
	must(fmt.Fprintf(c, "%s %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", method, target.Path, target.Hostname(), headers))
	if body != nil {
		must(io.Copy(c, body))
	}
	reply := must(http.ReadResponse(c.replies, nil))
	expect("the status", reply.StatusCode, 200)
	return reply
}

func (c connection) getSmall(headers string) {
	expect("the length", must(io.Copy(io.Discard, c.send("GET", headers, nil).Body)), 1024)
}

func checksum(bytes io.Reader) string {
	sum := crc32.NewIEEE()
	must(io.CopyBuffer(sum, struct{ io.Reader }{bytes}, make([]byte, 256<<10)))
	return fmt.Sprint(sum.Sum32())
}

// One request on each new connection, eight at a time.
func connect(resume bool) figures {
	var done atomic.Int64
	var clients sync.WaitGroup
	end := deadline()
	for range 8 {
		clients.Go(func() {
			var sessions tls.ClientSessionCache
			if resume {
				sessions = tls.NewLRUClientSessionCache(1)
			}
			for first := true; time.Now().Before(end); first = false {
				c := dial(sessions)
				expect("resumption", c.resumed, resume && !first)
				c.getSmall("Connection: close\r\n")
				c.Close()
				done.Add(1)
			}
		})
	}
	clients.Wait()
	return figures{"done": float64(done.Load())}
}

// The whole file, as often as time allows. It counts MiB.
func transfer(path string, move func(c connection, size int64) string) figures {
	wanted, size, done := checksum(must(os.Open(path))), must(os.Stat(path)).Size(), int64(0)
	for end := deadline(); time.Now().Before(end); done += size {
		c := dial(nil)
		expect("the checksum", move(c, size), wanted)
		c.Close()
	}
	return figures{"done": float64(done) / (1 << 20)}
}

func percentiles(delays []time.Duration) figures {
	slices.Sort(delays)
	at := func(percent int) float64 { return float64(delays[len(delays)*percent/100]) / 1e3 }
	return figures{"median": at(50), "p99": at(99)}
}

func latency() figures {
	var delays []time.Duration
	c := dial(nil)
	for end := deadline(); time.Now().Before(end); {
		start := time.Now()
		c.getSmall("")
		delays = append(delays, time.Since(start))
	}
	return percentiles(delays)
}

// The delay of each event that is sent once all of the streams are open.
func events() figures {
	var delays []time.Duration
	var lock sync.Mutex
	var from time.Time
	for range 1000 {
		lines := bufio.NewScanner(dial(nil).send("GET", "", nil).Body)
		go func() {
			for lines.Scan() {
				now, nanos := time.Now(), int64(0)
				if strings.HasPrefix(lines.Text(), "data: ") {
					must(fmt.Sscanf(lines.Text(), "data: %d", &nanos))
					lock.Lock()
					if sent := time.Unix(0, nanos); !from.IsZero() && sent.After(from) {
						delays = append(delays, now.Sub(sent))
					}
					lock.Unlock()
				}
			}
			log.Fatal("a stream ended: ", lines.Err())
		}()
	}
	lock.Lock()
	from = time.Now()
	lock.Unlock()
	time.Sleep(time.Until(deadline()))
	lock.Lock()
	return percentiles(delays)
}

func main() {
	flag.Parse()
	target = must(url.Parse(flag.Arg(1)))
	if *connectTo == "" { // Once, since only Postern would be charged for answering.
		*connectTo = must(net.ResolveIPAddr("ip4", target.Hostname())).String()
	}
	file := flag.Arg(2)
	tasks := map[string]func() figures{
		"connect": func() figures { return connect(false) },
		"resume":  func() figures { return connect(true) },
		"latency": latency,
		"events":  events,
		"download": func() figures {
			return transfer(file, func(c connection, _ int64) string { return checksum(c.send("GET", "", nil).Body) })
		},
		"upload": func() figures {
			return transfer(file, func(c connection, size int64) string {
				return c.send("PUT", fmt.Sprintf("Content-Length: %d\r\n", size), must(os.Open(file))).Header.Get("Checksum")
			})
		},
	}
	json.NewEncoder(os.Stdout).Encode(tasks[flag.Arg(0)]())
}
