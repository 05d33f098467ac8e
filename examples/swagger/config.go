package main

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/tieout/tieout/examples/internal/textmatch"
)

// A source is where one service's document is read from. Spec and Headers may
// hold secrets, so neither goes into a reply.
type source struct {
	name        string
	Spec        string            `toml:"spec"`
	Description string            `toml:"description"`
	Headers     map[string]string `toml:"headers"`
}

var (
	serviceName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_. -]{0,63}$`)
	variable    = regexp.MustCompile(`\$\{\w+\}`)
)

func isURL(spec string) bool { return strings.Contains(spec, "://") }

// configure returns the sources that the flags name, in order of name.
func configure(specs []string, catalog string) ([]source, error) {
	sources, err := readCatalog(catalog)
	if err != nil {
		return nil, fmt.Errorf("--catalog %s: %w", catalog, err)
	}
	for _, spec := range specs {
		s, err := parseSpec(spec)
		if err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	if len(sources) == 0 {
		return nil, errors.New("no service is configured: give --spec NAME=FILE_OR_URL or --catalog FILE")
	}
	seen := map[string]bool{}
	for _, s := range sources {
		if err := s.check(); err != nil {
			return nil, fmt.Errorf("service %q: %w", s.name, err)
		}
		if seen[textmatch.Fold(s.name)] {
			return nil, fmt.Errorf("service %q is configured twice: give each its own name", s.name)
		}
		seen[textmatch.Fold(s.name)] = true
	}
	slices.SortFunc(sources, func(a, b source) int { return strings.Compare(a.name, b.name) })
	return sources, nil
}

func parseSpec(flag string) (source, error) {
	name, spec, found := strings.Cut(flag, "=")
	if !found || isURL(name) {
		return source{}, errors.New("--spec takes NAME=FILE_OR_URL, such as pets=petstore.yaml")
	}
	return source{name: strings.TrimSpace(name), Spec: strings.TrimSpace(spec)}, nil
}

func absoluteSpec(flag string) (string, error) {
	s, err := parseSpec(flag)
	if err != nil || isURL(s.Spec) {
		return flag, err
	}
	path, err := filepath.Abs(s.Spec)
	return s.name + "=" + path, err
}

func (s source) check() error {
	switch {
	case !serviceName.MatchString(s.name):
		return errors.New("a name is 1 to 64 letters, digits, spaces, dots, hyphens and underscores")
	case s.Spec == "":
		return errors.New("give the file or URL of its document")
	case !isURL(s.Spec) && len(s.Headers) > 0:
		return errors.New("headers need a URL, but the spec is a file")
	case !isURL(s.Spec):
		return nil
	}
	if u, err := url.Parse(s.Spec); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("its spec must be a file path, or a URL that starts with http:// or https://")
	}
	return nil
}

func readCatalog(path string) ([]source, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := textmatch.Decode(data, unicode.UTF8)
	if err != nil {
		return nil, errors.New("save it as UTF-8")
	}
	var catalog struct {
		Services map[string]source `toml:"services"`
	}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&catalog)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return nil, fmt.Errorf("line %d: %w; each service is a TOML table [services.NAME] with spec, and optionally description and headers", line, fault)
	} else if err != nil {
		return nil, err
	}
	var sources []source
	for _, name := range slices.Sorted(maps.Keys(catalog.Services)) {
		s := catalog.Services[name]
		s.name = name
		if err := s.expandVariables(); err != nil {
			return nil, err
		}
		if s.Spec != "" && !isURL(s.Spec) && !filepath.IsAbs(s.Spec) {
			s.Spec = filepath.Join(filepath.Dir(path), s.Spec)
		}
		sources = append(sources, s)
	}
	return sources, nil
}

// expandVariables fills in ${NAME} from the environment. A bare $ is left
// alone, since passwords hold them.
func (s *source) expandVariables() (err error) {
	lookUp := func(reference string) string {
		value, found := os.LookupEnv(strings.Trim(reference, "${}"))
		if !found {
			err = fmt.Errorf("service %q uses %s: set that environment variable", s.name, reference)
		}
		return value
	}
	s.Spec = variable.ReplaceAllStringFunc(s.Spec, lookUp)
	for name, value := range s.Headers {
		s.Headers[name] = variable.ReplaceAllStringFunc(value, lookUp)
	}
	return err
}
