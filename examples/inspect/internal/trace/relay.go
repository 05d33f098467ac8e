package trace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
)

// exitGrace is how long a server gets to leave, at each step of ending it.
const exitGrace = 2 * time.Second

// Relay starts command and stands between it and a host that writes to in and
// reads from out, until the server exits or ctx ends. Stray text from the server
// goes to stderr, which must be safe to share between goroutines.
func Relay(ctx context.Context, command []string, in io.Reader, out, stderr io.Writer, record func(Record)) error {
	server := exec.CommandContext(ctx, command[0], command[1:]...)
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	server.WaitDelay = exitGrace
	fromServer, serverOut := io.Pipe()
	server.Stdout, server.Stderr = serverOut, stderr
	toServer, err := server.StdinPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { toServer.Close() })()
	calls := newExchange(record)
	defer calls.abandon(NoReply, "The server stopped without answering.")

	go func() {
		defer toServer.Close()
		err := eachLine(in, func(line []byte) error {
			calls.fromHost(parse(line))
			_, err := toServer.Write(append(line, '\n'))
			return err
		})
		if errors.Is(err, bufio.ErrTooLong) {
			fmt.Fprintln(stderr, "inspect: the host sent", err)
		}
	}()
	relayed := make(chan error, 1)
	go func() {
		err := eachLine(fromServer, func(line []byte) error {
			stray, line, messages := splitStray(line)
			if len(bytes.TrimSpace(stray)) > 0 {
				record(Record{Kind: KindStray, Time: time.Now(), Message: plain.Clip(string(stray), 2000)})
				fmt.Fprintln(stderr, "inspect: stray text on the server's stdout, which breaks hosts:", plain.Line(string(stray), 200))
			}
			if messages != nil {
				calls.fromServer(messages)
				_, _ = out.Write(append(line, '\n')) // if the host has gone, the server sees its input end
			}
			return nil
		})
		fromServer.CloseWithError(err)
		toServer.Close()
		relayed <- err
	}()

	err = server.Wait()
	serverOut.Close()
	if err := <-relayed; err != nil {
		return fmt.Errorf("the server sent %w", err)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s ended with %w", command[0], err)
	}
	return nil
}

// splitStray parts a line into stray text and protocol. Text printed without a
// newline ends up in front of the next message.
func splitStray(line []byte) (stray, protocol []byte, messages []message) {
	if messages := parse(line); messages != nil {
		return nil, line, messages
	}
	if start := bytes.Index(line, []byte(`{"`)); start > 0 {
		if messages := parse(line[start:]); messages != nil {
			return line[:start], line[start:], messages
		}
	}
	return line, nil, nil
}

// eachLine calls use with a copy of each line, without its ending.
func eachLine(r io.Reader, use func(line []byte) error) error {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(nil, 2*maxMessage+1<<20) // a record holds a request and a reply
	for scanner.Scan() {
		if err := use(bytes.Clone(scanner.Bytes())); err != nil {
			return err
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line over %d MiB: %w", 2*maxMessage>>20, scanner.Err())
	}
	return scanner.Err()
}
