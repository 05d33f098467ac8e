package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/tieout/tieout/examples/internal/companion"
)

const (
	maxDocument  = 64 << 20
	fetchTimeout = 30 * time.Second
)

var errUnchanged = errors.New("unchanged")

// read returns the document's bytes and a mark of their version, which may be
// blank. Given that mark later, it may return errUnchanged instead.
func (s source) read(ctx context.Context, mark string) (data []byte, newMark string, err error) {
	if isURL(s.Spec) {
		data, newMark, err = s.download(ctx, mark)
	} else {
		data, newMark, err = s.readFile(mark)
	}
	// These two repeat the URL or the path.
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	} else if wrapper, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapper.Err
	}
	return data, newMark, err
}

func (s source) readFile(mark string) ([]byte, string, error) {
	info, err := os.Stat(s.Spec)
	if err != nil {
		return nil, "", err
	}
	if !info.Mode().IsRegular() {
		return nil, "", errors.New("the spec is not a regular file")
	}
	newMark := companion.Stamp(info)
	if newMark != "" && newMark == mark {
		return nil, "", errUnchanged
	}
	file, err := os.Open(s.Spec)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	data, err := readLimited(file)
	return data, newMark, err
}

func (s source) download(ctx context.Context, etag string) ([]byte, string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.Spec, nil)
	if err != nil {
		return nil, "", err
	}
	request.Header.Set("Accept", "application/json, application/yaml;q=0.9, */*;q=0.8")
	for name, value := range s.Headers {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	response, err := (&http.Client{Timeout: fetchTimeout, CheckRedirect: stayOnOrigin}).Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code == http.StatusNotModified && etag != "":
		return nil, "", errUnchanged
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return nil, "", fmt.Errorf("its server answered HTTP %d: give its credentials as headers in the catalogue", code)
	case code != http.StatusOK:
		return nil, "", fmt.Errorf("its server answered HTTP %d %s", code, http.StatusText(code))
	}
	data, err := readLimited(response.Body)
	return data, response.Header.Get("ETag"), err
}

// stayOnOrigin keeps requests, and the secrets in their headers, on the server
// that the operator named.
func stayOnOrigin(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		return fmt.Errorf("it redirects to another server, %s://%s: configure the final URL if you trust it", next.URL.Scheme, next.URL.Host)
	}
	if len(earlier) > 5 {
		return errors.New("it redirects more than 5 times: configure the final URL")
	}
	return nil
}

func readLimited(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxDocument+1))
	if len(data) > maxDocument {
		return nil, errTooLarge
	}
	return data, err
}
