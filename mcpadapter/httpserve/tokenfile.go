package httpserve

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"sync"
)

// minToken keeps out tokens short enough to guess.
const minToken = 16

// TokenFile returns a verifier for the tokens in a file. Each line holds a
// user, a space and a token of at least 16 characters, or "sha256:" and the
// token's hash in hex. Lines that start with # are comments.
//
// The file is read for every request, so removing a line revokes its token at
// once. While the file is missing or malformed, nobody gets in.
func TokenFile(path string) (Verifier, error) {
	file := &tokenFile{path: path}
	users, err := file.load()
	if err != nil {
		return nil, err
	}
	if len(users) == 0 {
		return nil, fmt.Errorf("%s holds no tokens: add a line with a user, a space and a token", path)
	}
	return func(_ context.Context, token string) (string, error) {
		users, err := file.load()
		if err != nil {
			return "", err
		}
		// Looking up a hash, and not the token, leaks nothing through timing.
		if user, ok := users[sha256.Sum256([]byte(token))]; ok {
			return user, nil
		}
		return "", ErrInvalidToken
	}, nil
}

type usersByHash map[[sha256.Size]byte]string

type tokenFile struct {
	path string

	mu      sync.Mutex
	content []byte
	users   usersByHash
}

func (f *tokenFile) load() (usersByHash, error) {
	content, err := os.ReadFile(f.path)
	if err != nil {
		return nil, fmt.Errorf("reading tokens: %w", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !bytes.Equal(content, f.content) {
		users, err := parseTokens(strings.TrimPrefix(string(content), "\ufeff"))
		if err != nil {
			return nil, fmt.Errorf("%s:%w", f.path, err)
		}
		f.content, f.users = content, users
	}
	return f.users, nil
}

// parseTokens never quotes a line in an error: it may hold a token.
func parseTokens(content string) (usersByHash, error) {
	users := usersByHash{}
	for i, line := range strings.Split(content, "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		if len(fields) != 2 && (len(fields) < 2 || !strings.HasPrefix(fields[2], "#")) {
			return nil, fmt.Errorf("%d: write a user, a space and a token", i+1)
		}
		user, token := fields[0], fields[1]
		hash := sha256.Sum256([]byte(token))
		if digits, ok := strings.CutPrefix(token, "sha256:"); ok {
			given, err := hex.DecodeString(digits)
			if err != nil || len(given) != sha256.Size {
				return nil, fmt.Errorf("%d: sha256: must be followed by 64 hex digits", i+1)
			}
			copy(hash[:], given)
		} else if len(token) < minToken {
			return nil, fmt.Errorf("%d: the token, which follows the user, is under %d characters; make one with `openssl rand -hex 32`", i+1, minToken)
		}
		if other, ok := users[hash]; ok && other != user {
			return nil, fmt.Errorf("%d: another user has the same token; give each their own", i+1)
		}
		users[hash] = user
	}
	return users, nil
}
