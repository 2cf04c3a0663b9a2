// Lists the buckets, with Google's Go library and its default credentials.
package main

import (
	"context"
	"io"
	"log"
	"os"

	"golang.org/x/oauth2/google"
)

func main() {
	client, err := google.DefaultClient(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	reply, err := client.Get("https://storage.googleapis.com/storage/v1/b")
	if err != nil {
		log.Fatal(err)
	}
	io.Copy(os.Stdout, reply.Body)
}
