// Package rig runs the built binary for end-to-end tests, and talks to it as a user's program would.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// binaryVariable carries the binary's path from Main to the tests. If it is already set, nothing is built.
const binaryVariable = "SIGNPOST_TEST_BINARY"

// Main builds the binary, with the race detector if the tests have it, and runs the tests. Call it from TestMain.
func Main(m *testing.M) {
	if os.Getenv(binaryVariable) != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "signpost-binary")
	if err == nil {
		defer os.RemoveAll(dir)
		err = build(filepath.Join(dir, "signpost"))
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func build(binary string) error {
	command := exec.Command("go", "build", "-o", binary)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		command.Args = append(command.Args, "-race")
	}
	command.Dir = RepoRoot()
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("building signpost: %w\n%s", err, output)
	}
	return os.Setenv(binaryVariable, binary)
}

// RepoRoot returns the folder that holds go.mod.
func RepoRoot() string {
	modFile, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(string(modFile))
}

// Program returns the path of a program that a test needs. Where it is missing the test is skipped, and in CI it fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI must have %s", name)
	}
	if err != nil {
		t.Skipf("needs %s on PATH", name)
	}
	return path
}
