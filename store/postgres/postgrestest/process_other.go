//go:build !unix

package postgrestest

import (
	"os/exec"
	"syscall"
)

const immediateShutdown = syscall.SIGKILL

func dropRoot(*exec.Cmd) error { return nil }
